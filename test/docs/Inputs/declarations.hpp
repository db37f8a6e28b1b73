// A header with each thing that the reference shows or leaves out.
namespace keen {
namespace detail {
// A hidden comment.
inline int Hidden() { return 1; }
}  // namespace detail

// Counts.
class Counter {
 public:
  Counter() = default;
  explicit Counter(int start) : hidden_(start) {}

  // The next number.
  int Next(int step = 1) {
    // A hidden comment.
    return hidden_ += step;
  }
  constexpr int Limit() const { return 9; }  // inclusive
  inline void Reset();

 private:
  // A hidden comment.
  int hidden_ = 0;
};

inline void Counter::Reset() { hidden_ = 0; }

// Made by a macro.
#define KEEN_SCALE(name) \
  inline int name(int x, int factor = 2) { return x * factor; }
KEEN_SCALE(Scale)

}  // namespace keen

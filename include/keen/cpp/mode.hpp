// Switches that hold for the calling thread, until the end of a scope.
#ifndef KEEN_CPP_MODE_HPP_
#define KEEN_CPP_MODE_HPP_

#include <utility>

namespace keen {
inline namespace v1 {
namespace detail {

template <typename Tag>
class Mode {
 public:
  Mode() = default;
  Mode(const Mode&) = delete;
  Mode& operator=(const Mode&) = delete;
  ~Mode() { is_on() = was_on_; }

  static bool& is_on() {
    thread_local bool is_on = false;
    return is_on;
  }

 private:
  bool was_on_ = std::exchange(is_on(), true);
};

using Exporting = Mode<struct ExportingTag>;
using SkippingInitializers = Mode<struct SkippingInitializersTag>;

}  // namespace detail
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_MODE_HPP_

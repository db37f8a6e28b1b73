// Random subscripts against a model of NumPy's rules that visits one element at a time.
#include <cstring>
#include <numeric>
#include <optional>
#include <random>

#include "unittests/autodiff/testing.h"

namespace keen {
namespace {

// An axis of the result that a range or a new axis makes, with the offset of each of its elements.
using Offsets = std::vector<int>;

// A random subscript, and the row-major offsets of the elements that it selects.
class Model {
 public:
  explicit Model(int seed) : random_(seed), shape_(Between(0, 4)) {
    for (int64_t& size : shape_) size = Between(1, 4);
    const int rank = static_cast<int>(shape_.size());
    bool has_ellipsis = false;
    while (axis_ < rank && (has_ellipsis || Between(0, 6) > 0)) {
      const int choice = Between(0, 7);
      if (choice == 0) {
        Add(kNewAxis, false);
        axes_.push_back({0});
      } else if (choice == 1 && !has_ellipsis) {
        has_ellipsis = true;
        Add(kEllipsis, false);
        TakeWhole(Between(0, rank - axis_));
      } else if (choice <= 3) {
        AddRange();
      } else if (choice == 4) {
        AddPosition();
      } else if (choice == 5 && points_.empty()) {
        AddMask(Between(1, std::min(2, rank - axis_)));
      } else {
        AddArray();
      }
    }
    TakeWhole(rank - axis_);
    if (has_arrays_) axes_.insert(axes_.begin() + (runs_ == 1 ? first_run_ : 0), points_);
  }

  const Shape& shape() const { return shape_; }
  Subscript subscript() const { return indices_; }
  Shape result_shape() const {
    Shape sizes;
    for (const Offsets& axis : axes_) sizes.push_back(std::ssize(axis));
    return sizes;
  }
  Offsets offsets() const {
    Offsets all = {origin_};
    for (const Offsets& axis : axes_) {
      Offsets longer;
      for (const int outer : all) {
        for (const int inner : axis) longer.push_back(outer + inner);
      }
      all = longer;
    }
    return all;
  }

 private:
  int Between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
  int size() const { return static_cast<int>(shape_[axis_]); }
  int stride() const {
    return std::accumulate(shape_.begin() + axis_ + 1, shape_.end(), 1, std::multiplies());
  }

  void Add(const Index& index, bool is_advanced) {
    if (is_advanced && !was_advanced_ && runs_++ == 0) first_run_ = std::ssize(axes_);
    was_advanced_ = is_advanced;
    indices_.push_back(index);
  }

  void Take(std::optional<int> start, std::optional<int> stop, int step) {
    const auto resolve = [&](int bound) {
      return std::clamp(bound < 0 ? bound + size() : bound, step > 0 ? 0 : -1,
                        step > 0 ? size() : size() - 1);
    };
    const int end = resolve(stop.value_or(step > 0 ? 99 : -99));
    Offsets& offsets = axes_.emplace_back();
    for (int i = resolve(start.value_or(step > 0 ? -99 : 99)); (end - i) * step > 0; i += step)
      offsets.push_back(i * stride());
    ++axis_;
  }
  void TakeWhole(int count) {
    for (int i = 0; i < count; ++i) Take({}, {}, 1);
  }

  void AddRange() {
    const auto bound = [&] {
      return Between(0, 1) == 0 ? std::optional(Between(-5, 5)) : std::nullopt;
    };
    const std::optional<int> start = bound();
    const std::optional<int> stop = bound();
    const int step = std::array{1, 1, 2, 3, -1, -2}[Between(0, 5)];
    Add(Range(start, stop, step), false);
    Take(start, stop, step);
  }

  void AddPosition() {
    const int position = Between(-size(), size() - 1);
    Add(Between(0, 1) == 0 ? Index(position) : Index(Tensor(position)), true);
    origin_ += (position + size()) % size() * stride();
    ++axis_;
  }

  // A later array has the length of the first, or one element that is broadcast.
  void AddArray() {
    const bool is_first = !std::exchange(has_arrays_, true);
    if (is_first) points_.resize(Between(1, 3));
    std::vector<int> positions(is_first || Between(0, 2) > 0 ? points_.size() : 1);
    for (int& position : positions) position = Between(-size(), size() - 1);
    for (size_t i = 0; i < points_.size(); ++i)
      points_[i] += (positions[i % positions.size()] + size()) % size() * stride();
    Add(Tensor({std::ssize(positions)}, positions), true);
    ++axis_;
  }

  void AddMask(int rank) {
    if (std::exchange(has_arrays_, true)) return;
    const Shape shape(shape_.begin() + axis_, shape_.begin() + axis_ + rank);
    axis_ += rank - 1;
    std::vector<bool> mask(Zeros(shape).numel());
    for (int i = 0; i < std::ssize(mask); ++i) {
      mask[i] = Between(0, 2) > 0;
      if (mask[i]) points_.push_back(i * stride());
    }
    Add(Tensor(shape, mask), true);
    ++axis_;
  }

  std::mt19937 random_;
  Shape shape_;
  std::vector<Index> indices_;
  int axis_ = 0;
  int origin_ = 0;
  std::vector<Offsets> axes_;
  Offsets points_;  // the axis that the arrays share
  bool has_arrays_ = false;
  bool was_advanced_ = false;
  int runs_ = 0;  // of neighbouring arrays and positions
  int64_t first_run_ = 0;
};

Tensor Counting(const Shape& shape) {
  return Reshape(Arange(Zeros(shape).numel(), TF_FLOAT), shape);
}

TEST(Indexing, AgreesWithTheModel) {
  for (int seed = 0; seed < 600; ++seed) {
    SCOPED_TRACE(seed);
    const Model model(seed);
    const Offsets offsets = model.offsets();
    const Tensor x = Counting(model.shape());
    Tape tape({x});
    const Tensor picked = x[model.subscript()];
    ASSERT_EQ(picked.shape(), model.result_shape());
    ASSERT_THAT(picked.values(), testing::ElementsAreArray(offsets));

    const Tensor weights = -1 - Counting(picked.shape());
    std::vector<float> gradient(x.numel());
    std::vector<float> updated = x.values();
    for (int i = 0; i < std::ssize(offsets); ++i) {
      gradient[offsets[i]] += updated[offsets[i]] = static_cast<float>(-1 - i);
    }
    ASSERT_EQ(tape.Gradient(picked, x, weights).values(), gradient);
    ASSERT_EQ(x.With(model.subscript(), weights).values(), updated);
  }
}

// An assignment to a part, which could change only a temporary, does not compile.
template <typename T>
constexpr bool kAssigns = requires(T x, Tensor y) { x[0] = y; };
template <typename T>
constexpr bool kAdds = requires(T x, Tensor y) { x[0] += y; } || requires(T x) { x[0] += 1; };
static_assert(kAssigns<Tensors> && !kAssigns<Tensor> && !kAssigns<Variable>);
static_assert(kAdds<Tensors> && !kAdds<Tensor> && !kAdds<Variable>);
static_assert(!std::is_convertible_v<double, Subscript> && !std::is_convertible_v<bool, Subscript>);

TEST(Indexing, VariablesAreReadAndAssignedInParts) {
  const Variable w(Counting({2, 2}));
  const Tensor before = w[0];
  w.Assign({kAll, -1}, 9);
  EXPECT_THAT(w.Read().values(), ElementsAre(0, 9, 2, 9));
  EXPECT_THAT(before.values(), ElementsAre(0, 1));
  Tape tape({w});
  EXPECT_THAT(tape.Gradient(w[{1, 0}] * 3, w).values(), ElementsAre(0, 0, 3, 0));
}

TEST(Indexing, ANewOffsetMakesNoPlan) {
  const Tensor x = Counting({8, 4});
  const auto step = [&](int i) {
    const Tensor y = x.With(i, x[i + 1] * 2);
    return Sum(y[Range(i, i + 2)] + x[Tensor({1}, {-i})][0][0] * Cast(Arange(i, i + 1), TF_FLOAT))
        .item();
  };
  step(1);
  step(2);
  const int64_t plans = KEEN_GetCounter(KEEN_COUNTER_PLANS);
  EXPECT_EQ(step(3), 3 * (16 + 17 + 18 + 19) + 8 * 20 * 3);
  EXPECT_EQ(KEEN_GetCounter(KEEN_COUNTER_PLANS), plans);
}

TEST(Indexing, TheCallsCheckTheirArguments) {
  TFE_Context* const context = CurrentContext();
  const Tensor tensor = Counting({2});
  TFE_TensorHandle* const x = tensor.handle();
  KEEN_Index index{KEEN_INDEX_AT, {true, -1}};
  EXPECT_EQ(Tensor::Adopt(KEEN_Select(context, x, &index, 1, nullptr)).item(), 1);
  const auto fails = [](const char* text, auto function, auto... arguments) {
    EXPECT_THAT([&] { return Checked(function, arguments...); }, Fails(TF_INVALID_ARGUMENT, text));
  };
  fails("context is null", KEEN_Select, nullptr, x, &index, 1);
  fails("tensor is null", KEEN_Select, context, nullptr, &index, 1);
  fails("indices is null", KEEN_Select, context, x, nullptr, 1);
  fails("got -1 indices", KEEN_Select, context, x, &index, -1);
  fails("value is null", KEEN_UpdateSelection, context, x, &index, 1, nullptr);
  index.start.is_given = false;
  fails("has no start", KEEN_Select, context, x, &index, 1);
  std::memset(&index.kind, 0xff, sizeof index.kind);
  fails("-1 is not a KEEN_IndexKind", KEEN_Select, context, x, &index, 1);
}

TEST(Indexing, MistakesAreNamed) {
  const Tensor x = Counting({2, 3});
  const auto fails = [&](const Subscript& subscript, const std::string& text) {
    EXPECT_THAT([&] { return x[subscript]; }, Fails(TF_INVALID_ARGUMENT, text));
    EXPECT_THAT([&] { return x.With(subscript, 0); }, Fails(TF_INVALID_ARGUMENT, text));
  };
  fails(2, "index 2 is out of range for axis 0 of [2,3]");
  fails({0, INT64_MAX}, "out of range for axis 1");
  fails(Tensor({1}, {-3}), "-3");
  fails({0, 0, 0}, "indices for 3 axes, but the shape is [2,3]");
  fails({kEllipsis, kEllipsis}, "the ellipsis appears twice");
  fails(Range(0, 1, 0), "step of a Range is 0");
  fails(Ones({3}, TF_BOOL), "a mask of shape [3] does not match [2,3] from axis 0");
  fails(Ones({1, 3}, TF_BOOL), "a mask of shape [1,3] does not match");
  fails(Ones({2, 3, 1}, TF_BOOL), "[2,3]");
  fails({Tensor({2}, {0, 1}), Tensor({3}, {0, 1, 2})}, "[3]");
  fails(std::vector<Index>(70, kNewAxis), "got 70 indices; expected 0 to 30");
  EXPECT_THAT([&] { return x[x]; }, Fails(TF_INVALID_ARGUMENT, "got f32[2,3]; expected integers"));
  EXPECT_THAT([&] { return x[Range(Tensor(0.5F), {})]; }, Fails(TF_INVALID_ARGUMENT, "f32[]"));
  EXPECT_THAT([&] { return x.With(0, Tensor(1)); },
              Fails(TF_INVALID_ARGUMENT, "i32; expected f32"));
  EXPECT_THAT([&] { return x.With(0, Ones({2})); }, Fails(TF_INVALID_ARGUMENT, "[2]"));
}

}  // namespace
}  // namespace keen

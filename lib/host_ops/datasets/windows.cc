// Datasets that collect elements into smaller datasets.
#include <algorithm>
#include <deque>
#include <map>

#include "lib/host_ops/datasets/definition.h"

namespace keen::host_ops::datasets {
namespace {

// There is at least one element.
HostTensor AsDataset(std::vector<Element> elements) {
  const auto shared = std::make_shared<std::vector<Element>>(std::move(elements));
  Dataset dataset =
      Counted(std::ssize(*shared), [shared](int64_t position) { return (*shared)[position]; });
  for (const HostTensor& component : shared->front())
    dataset.dtypes.push_back(component.type.dtype);
  return AsTensor(dataset);
}

HostTensor AsWindow(Elements elements, size_t component) {
  std::vector<Element> values;
  for (const Element& element : elements) values.push_back({element[component]});
  return AsDataset(std::move(values));
}

// Gives a dataset for each component.
struct WindowingPass {
  MaybeElement operator()(const CallSite& site) {
    while (std::ssize(buffer) < span) {
      MaybeElement element = input.Next(site);
      if (!element) break;
      if (unwanted > 0) {
        --unwanted;
      } else {
        buffer.push_back(*std::move(element));
      }
    }
    if (std::ssize(buffer) < least) return std::nullopt;
    std::vector<Element> window;
    for (size_t i = 0; i < buffer.size(); i += stride) window.push_back(buffer[i]);
    const int64_t dropped = std::min(shift, std::ssize(buffer));
    buffer.erase(buffer.begin(), buffer.begin() + dropped);
    unwanted = shift - dropped;
    return Joined(window, AsWindow);
  }

  Iterator input;
  int64_t span;   // from a window's first element to its last
  int64_t least;  // of a window that is kept
  int64_t shift;
  int64_t stride;
  int64_t unwanted = 0;
  std::deque<Element> buffer;
};

Dataset Window(const DatasetCall& call) {
  const DatasetRef input = call.Input();
  const int64_t shift = call.Int("shift", 1);
  const int64_t stride = call.Int("stride", 1);
  const int64_t span = ops::AddSizes(ops::MultiplySizes(call.Int("size", 1) - 1, stride), 1);
  const int64_t least = call.Flag("drop_remainder") ? span : 1;
  const int64_t count = input->cardinality;
  return {count < 0 ? count : CeilDiv(std::max<int64_t>(count - (least - 1), 0), shift),
          WindowingPass{Iterator(input), span, least, shift, stride}};
}

// Collects elements by their key. A function turns each group that is full into a dataset, and at
// the end the others, in the order of their keys.
class GroupingPass {
 public:
  explicit GroupingPass(const DatasetCall& call)
      : input_(call.Input()),
        key_(call.Function("key_func", "key_func_other_arguments")),
        reduce_(call.Function("reduce_func", "reduce_func_other_arguments")),
        size_(call.Function("window_size_func", "window_size_func_other_arguments")) {}

  MaybeElement operator()(const CallSite& site) {
    while (true) {
      if (MaybeElement element = output_.Next(site)) return element;
      const auto ready = NextReadyGroup(site);
      if (ready == groups_.end()) return std::nullopt;
      Group group = std::move(groups_.extract(ready).mapped());
      output_ =
          Iterator(reduce_.MakeDataset(site, {group.key, AsDataset(std::move(group.elements))}));
    }
  }

 private:
  struct Group {
    HostTensor key;
    int64_t size;
    std::vector<Element> elements;
  };
  using Groups = std::map<int64_t, Group>;

  Groups::iterator NextReadyGroup(const CallSite& site) {
    while (MaybeElement element = input_.Next(site)) {
      const HostTensor key = key_.Scalar(site, *element, DType::kI64);
      auto group = groups_.find(key.At<int64_t>(0));
      if (group == groups_.end()) {
        const auto size = size_.Scalar(site, {key}, DType::kI64).At<int64_t>(0);
        Require(size > 0, "a window's size is ", size, "; expected at least 1");
        group = groups_.emplace(key.At<int64_t>(0), Group{key, size}).first;
      }
      group->second.elements.push_back(*std::move(element));
      if (std::ssize(group->second.elements) == group->second.size) return group;
    }
    return groups_.begin();
  }

  Iterator input_;
  BoundFunction key_;
  BoundFunction reduce_;
  BoundFunction size_;
  Groups groups_;
  Iterator output_{nullptr};
};

}  // namespace

void DefineWindowOps(OpRegistry& registry) {
  Definition(
      registry, "WindowDataset",
      {kInputDataset, "size: i64 []", "shift: i64 []", "stride: i64 []", "drop_remainder: bool []"})
      .Elements()
      .Metadata()
      .Makes(Window);
  Definition(registry, "GroupByWindowDataset",
             {kInputDataset, "key_func_other_arguments: Tkey_func_other_arguments",
              "reduce_func_other_arguments: Treduce_func_other_arguments",
              "window_size_func_other_arguments: Twindow_size_func_other_arguments"})
      .Function("key_func")
      .Function("reduce_func")
      .Function("window_size_func")
      .Types("Tkey_func_other_arguments", 0)
      .Types("Treduce_func_other_arguments", 0)
      .Types("Twindow_size_func_other_arguments", 0)
      .Elements()
      .Metadata()
      .Makes([](const DatasetCall& call) { return Dataset(kUnknown, GroupingPass(call)); });
}

}  // namespace keen::host_ops::datasets

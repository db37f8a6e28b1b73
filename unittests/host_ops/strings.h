// Handles of strings, for tests.
#ifndef KEEN_UNITTESTS_HOST_OPS_STRINGS_H_
#define KEEN_UNITTESTS_HOST_OPS_STRINGS_H_

#include "unittests/c_api/support/harness.h"

namespace keen::test {

inline Handle Strings(const std::vector<std::string>& texts, const Dims& dims) {
  auto* cells = new TF_TString[texts.size()]();
  for (size_t i = 0; i < texts.size(); ++i)
    TF_StringCopy(cells + i, texts[i].data(), texts[i].size());
  const auto release = [](void* data, size_t size, void*) {
    auto* cells = static_cast<TF_TString*>(data);
    for (size_t i = 0; i < size / sizeof(TF_TString); ++i) TF_StringDealloc(cells + i);
    delete[] cells;
  };
  return Handle(Tensor(TF_NewTensor(TF_STRING, dims.data(), static_cast<int>(dims.size()), cells,
                                    texts.size() * sizeof(TF_TString), release, nullptr)));
}
inline Handle Strings(const std::vector<std::string>& texts) {
  return Strings(texts, {std::ssize(texts)});
}
inline Handle Text(const std::string& text) { return Strings({text}, {}); }

inline std::vector<std::string> TextsOf(const Handle& handle) {
  const Tensor tensor = handle.Resolve();
  std::vector<std::string> texts;
  for (int64_t i = 0; i < TF_TensorElementCount(tensor); ++i) {
    const TF_TString* cell = tensor.data<TF_TString>() + i;
    texts.emplace_back(TF_StringGetDataPointer(cell), TF_StringGetSize(cell));
  }
  return texts;
}
inline std::string TextOf(const Handle& handle) { return TextsOf(handle).at(0); }

}  // namespace keen::test

#endif  // KEEN_UNITTESTS_HOST_OPS_STRINGS_H_

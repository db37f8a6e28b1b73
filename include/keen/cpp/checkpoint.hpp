// Saving and restoring tensors, in TensorFlow's format. A save that fails or is killed leaves the
// prefix's previous checkpoint.
#ifndef KEEN_CPP_CHECKPOINT_HPP_
#define KEEN_CPP_CHECKPOINT_HPP_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "keen/cpp/op.hpp"

namespace keen {
inline namespace v1 {

inline Tensor StringTensor(const Shape& shape, const std::vector<std::string>& texts) {
  const std::unique_ptr<TF_Tensor, void (*)(TF_Tensor*)> host(
      Checked(TFE_AllocateHostTensor, CurrentContext(), TF_STRING, shape.data(),
              static_cast<int>(shape.size())),
      TF_DeleteTensor);
  if (TF_TensorElementCount(host.get()) != static_cast<int64_t>(texts.size()))
    throw Error(TF_INVALID_ARGUMENT, "StringTensor: the texts do not fill the shape");
  auto* cell = static_cast<TF_TString*>(TF_TensorData(host.get()));
  for (const std::string& text : texts) TF_StringCopy(cell++, text.data(), text.size());
  return Tensor::Adopt(Checked(TFE_NewTensorHandle, host.get()));
}

inline void Save(const std::string& prefix, const std::map<std::string, Tensor>& tensors) {
  std::vector<std::string> names;
  Tensors values;
  for (const auto& [name, value] : tensors) {
    names.push_back(name);
    values.push_back(value);
  }
  const Shape count = {static_cast<int64_t>(names.size())};
  Op("SaveV2", {StringTensor({}, {prefix}), StringTensor(count, names),
                StringTensor(count, std::vector<std::string>(names.size()))})
      .InputList(values)
      .Run();
}

inline Tensor Restore(const std::string& prefix, const std::string& name,
                      TF_DataType dtype = TF_FLOAT) {
  return Op("RestoreV2",
            {StringTensor({}, {prefix}), StringTensor({1}, {name}), StringTensor({1}, {""})})
      .Types("dtypes", {dtype})
      .Result();
}

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_CHECKPOINT_HPP_

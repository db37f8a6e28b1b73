// Saving and restoring tensors, in TensorFlow's format. A save that fails or is killed leaves the
// prefix's previous checkpoint.
#ifndef KEEN_CPP_CHECKPOINT_HPP_
#define KEEN_CPP_CHECKPOINT_HPP_

#include <memory>
#include <string>
#include <vector>

#include "keen/cpp/op.hpp"
#include "tensorflow/c/c_api_experimental.h"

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

// Writes the files PREFIX.index and PREFIX.data-*, and their folder if it is missing.
inline void Save(const std::string& prefix, const NamedTensors& tensors) {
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

// One tensor of a checkpoint, which must have been saved in `dtype`.
inline Tensor Restore(const std::string& prefix, const std::string& name,
                      TF_DataType dtype = TF_FLOAT) {
  return Op("RestoreV2",
            {StringTensor({}, {prefix}), StringTensor({1}, {name}), StringTensor({1}, {""})})
      .Types("dtypes", {dtype})
      .Result();
}

// Every tensor of a checkpoint, each with the dtype that it was saved in.
inline NamedTensors Restore(const std::string& prefix) {
  const std::unique_ptr<TF_CheckpointReader, void (*)(TF_CheckpointReader*)> reader(
      Checked(TF_NewCheckpointReader, prefix.c_str()), TF_DeleteCheckpointReader);
  NamedTensors tensors;
  for (int i = 0; i < TF_CheckpointReaderSize(reader.get()); ++i) {
    const char* name = TF_CheckpointReaderGetVariable(reader.get(), i);
    const std::unique_ptr<TF_Tensor, void (*)(TF_Tensor*)> host(
        Checked(TF_CheckpointReaderGetTensor, reader.get(), name), TF_DeleteTensor);
    tensors[name] = Tensor::Adopt(Checked(TFE_NewTensorHandle, host.get()));
  }
  return tensors;
}

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_CHECKPOINT_HPP_

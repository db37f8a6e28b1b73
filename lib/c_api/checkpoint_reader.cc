#include "lib/c_api/boundary.h"
#include "lib/formats/checkpoint/reader.h"
#include "tensorflow/c/c_api_experimental.h"

using namespace keen;
using namespace keen::c_api;

struct TF_CheckpointReader {
  checkpoint::Reader reader;
  std::vector<std::string> names = reader.Names();
};

namespace {

absl::StatusOr<TensorType> TypeOf(const TF_CheckpointReader* reader, const char* name) {
  KEEN_REQUIRE_NON_NULL(reader);
  KEEN_REQUIRE_NON_NULL(name);
  return reader->reader.TypeOf(name);
}

// Its dtype is invalid if there is no such tensor.
TensorType TypeOrNone(const TF_CheckpointReader* reader, const char* name) {
  return Guard(nullptr, TensorType(), [&] { return TypeOf(reader, name); });
}

}  // namespace

TF_CheckpointReader* TF_NewCheckpointReader(const char* prefix, TF_Status* status) {
  return Guard<TF_CheckpointReader*>(
      status, nullptr, [&]() -> absl::StatusOr<TF_CheckpointReader*> {
        KEEN_REQUIRE_NON_NULL(prefix);
        KEEN_ASSIGN_OR_RETURN(checkpoint::Reader reader, checkpoint::Reader::Open(prefix));
        return new TF_CheckpointReader{std::move(reader)};
      });
}

void TF_DeleteCheckpointReader(TF_CheckpointReader* reader) { delete reader; }

int TF_CheckpointReaderSize(TF_CheckpointReader* reader) {
  return reader != nullptr ? static_cast<int>(reader->names.size()) : 0;
}

const char* TF_CheckpointReaderGetVariable(TF_CheckpointReader* reader, int index) {
  return index >= 0 && index < TF_CheckpointReaderSize(reader) ? reader->names[index].c_str()
                                                               : nullptr;
}

int TF_CheckpointReaderHasTensor(TF_CheckpointReader* reader, const char* name) {
  return IsValid(TypeOrNone(reader, name).dtype) ? 1 : 0;
}

TF_DataType TF_CheckpointReaderGetVariableDataType(TF_CheckpointReader* reader, const char* name) {
  return static_cast<TF_DataType>(TypeOrNone(reader, name).dtype);
}

int TF_CheckpointReaderGetVariableNumDims(TF_CheckpointReader* reader, const char* name) {
  const TensorType type = TypeOrNone(reader, name);
  return IsValid(type.dtype) ? type.rank() : -1;
}

void TF_CheckpointReaderGetVariableShape(TF_CheckpointReader* reader, const char* name,
                                         int64_t* dims, int num_dims, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_ASSIGN_OR_RETURN(const TensorType type, TypeOf(reader, name));
    if (num_dims != type.rank())
      return InvalidArgument("num_dims is ", num_dims, ", but \"", name, "\" is ", ToString(type));
    if (num_dims != 0) KEEN_REQUIRE_NON_NULL(dims);
    std::ranges::copy(type.shape, dims);
    return absl::OkStatus();
  });
}

TF_Tensor* TF_CheckpointReaderGetTensor(TF_CheckpointReader* reader, const char* name,
                                        TF_Status* status) {
  return Guard<TF_Tensor*>(status, nullptr, [&]() -> absl::StatusOr<TF_Tensor*> {
    KEEN_RETURN_IF_ERROR(TypeOf(reader, name).status());
    KEEN_ASSIGN_OR_RETURN(HostTensor value, reader->reader.Read(name));
    return new TF_Tensor(std::move(value));
  });
}

#include "keen/tensor_files.h"

#include <memory>
#include <vector>

#include "lib/c_api/boundary.h"
#include "lib/formats/tensor_files/npy.h"
#include "lib/formats/tensor_files/tensor_file.h"
#include "lib/runtime/trace/trace.h"
#include "lib/support/draft.h"

using namespace keen;
using namespace keen::c_api;
using namespace keen::tensor_files;

namespace {

using Names = std::vector<const char*>;

template <typename Map>
Names KeysOf(const Map& map) {
  Names keys;
  keys.reserve(map.size());
  for (const auto& [key, value] : map) keys.push_back(key.c_str());
  return keys;
}

const char* At(const Names& names, int index) {
  return index >= 0 && index < names.size() ? names[index] : nullptr;
}

absl::StatusOr<TFE_TensorHandle*> NewHandle(absl::StatusOr<HostTensor> value) {
  KEEN_RETURN_IF_ERROR(value.status());
  return Wrap(HandleFromHost(*std::move(value)).release());
}

// TFE_TensorHandleResolve would copy a value that a variable shares, so it serves only for handles
// that are not plain tensors.
absl::StatusOr<HostTensor> ValueOf(TFE_TensorHandle* tensor) {
  KEEN_REQUIRE_NON_NULL(tensor);
  if (const Tensor* plain = Unwrap(tensor)->direct()) {
    if (Trace* trace = plain->cell->pending_in())
      KEEN_RETURN_IF_ERROR(trace->FlushFor(*plain->cell));
    return plain->Evaluate();
  }
  TF_Status status;
  const std::unique_ptr<TF_Tensor> resolved(TFE_TensorHandleResolve(tensor, &status));
  KEEN_RETURN_IF_ERROR(ToStatus(status));
  return resolved->value;
}

// Pairs each key with what `convert` makes of its value. `what` names the keys.
template <typename Map, typename Value, typename Convert>
absl::StatusOr<Map> ReadMap(absl::string_view what, const char* const* keys, Value* const* values,
                            int count, Convert convert) {
  if (count < 0) return InvalidArgument("there are ", count, " ", what, "; expected 0 or more");
  Map map;
  for (int i = 0; i < count; ++i) {
    if (keys == nullptr || keys[i] == nullptr) return InvalidArgument(what, "[", i, "] is null");
    if (values == nullptr || values[i] == nullptr)
      return InvalidArgument("the value of ", Quoted(keys[i]), " is null");
    absl::StatusOr<typename Map::mapped_type> value = convert(values[i]);
    KEEN_RETURN_IF_ERROR(WithContext(Quoted(keys[i]), value.status()));
    if (!map.emplace(keys[i], *std::move(value)).second)
      return InvalidArgument(what, " has ", Quoted(keys[i]), " twice");
  }
  return map;
}

absl::Status PreparePath(const char* path) {
  KEEN_REQUIRE_NON_NULL(path);
  return *path == '\0' ? InvalidArgument("path is empty") : MakeFolderOf(path);
}

}  // namespace

struct KEEN_TensorFile {
  TensorFile contents;
  Names names = KeysOf(contents.tensors);
  Names metadata_keys = KeysOf(contents.metadata);
};

KEEN_TensorFile* KEEN_OpenTensorFile(const char* path, TF_Status* status) {
  return Guard<KEEN_TensorFile*>(status, nullptr, [&]() -> absl::StatusOr<KEEN_TensorFile*> {
    KEEN_REQUIRE_NON_NULL(path);
    KEEN_ASSIGN_OR_RETURN(TensorFile contents, Open(path));
    return new KEEN_TensorFile{std::move(contents)};
  });
}

void KEEN_DeleteTensorFile(KEEN_TensorFile* file) { delete file; }

int KEEN_TensorFileSize(const KEEN_TensorFile* file) {
  return file != nullptr ? static_cast<int>(file->names.size()) : 0;
}

const char* KEEN_TensorFileName(const KEEN_TensorFile* file, int index) {
  return file != nullptr ? At(file->names, index) : nullptr;
}

TFE_TensorHandle* KEEN_TensorFileRead(const KEEN_TensorFile* file, const char* name, bool copy,
                                      TF_Status* status) {
  return Guard<TFE_TensorHandle*>(status, nullptr, [&]() -> absl::StatusOr<TFE_TensorHandle*> {
    KEEN_REQUIRE_NON_NULL(file);
    KEEN_REQUIRE_NON_NULL(name);
    return NewHandle(file->contents.Read(name, copy ? Access::kCopy : Access::kMap));
  });
}

int KEEN_TensorFileMetadataSize(const KEEN_TensorFile* file) {
  return file != nullptr ? static_cast<int>(file->metadata_keys.size()) : 0;
}

const char* KEEN_TensorFileMetadataKey(const KEEN_TensorFile* file, int index) {
  return file != nullptr ? At(file->metadata_keys, index) : nullptr;
}

const char* KEEN_TensorFileMetadataValue(const KEEN_TensorFile* file, const char* key) {
  return Guard<const char*>(nullptr, nullptr, [&]() -> absl::StatusOr<const char*> {
    KEEN_REQUIRE_NON_NULL(file);
    KEEN_REQUIRE_NON_NULL(key);
    const auto found = file->contents.metadata.find(key);
    return found != file->contents.metadata.end() ? found->second.c_str() : nullptr;
  });
}

void KEEN_SaveTensors(const char* path, const char* const* names, TFE_TensorHandle* const* tensors,
                      int count, const char* const* metadata_keys,
                      const char* const* metadata_values, int metadata_count,
                      int64_t max_shard_bytes, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_ASSIGN_OR_RETURN(const Metadata metadata,
                          ReadMap<Metadata>("metadata_keys", metadata_keys, metadata_values,
                                            metadata_count, std::identity()));
    KEEN_ASSIGN_OR_RETURN(const NamedValues values,
                          ReadMap<NamedValues>("names", names, tensors, count, ValueOf));
    KEEN_RETURN_IF_ERROR(PreparePath(path));
    return Save(path, values, metadata, max_shard_bytes);
  });
}

TFE_TensorHandle* KEEN_LoadTensor(const char* path, TF_Status* status) {
  return Guard<TFE_TensorHandle*>(status, nullptr, [&]() -> absl::StatusOr<TFE_TensorHandle*> {
    KEEN_REQUIRE_NON_NULL(path);
    return NewHandle(LoadNpy(path));
  });
}

void KEEN_SaveTensor(const char* path, TFE_TensorHandle* tensor, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_ASSIGN_OR_RETURN(const HostTensor value, ValueOf(tensor));
    KEEN_RETURN_IF_ERROR(PreparePath(path));
    return SaveNpy(path, value);
  });
}

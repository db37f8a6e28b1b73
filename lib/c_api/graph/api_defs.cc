// What the generators of bindings ask about ops: their API definitions and their kernels.
#include <mutex>

#include "lib/c_api/messages.h"
#include "lib/catalog/builtin_ops.h"
#include "lib/formats/api_defs/api_def_map.h"
#include "lib/formats/protos/kernel_def.pb.h"

using namespace keen;
using namespace keen::c_api;

struct TF_ApiDefMap {
  ApiDefMap value;
  std::mutex mutex;
  bool has_been_read = false;
};

namespace {

// Keen makes its kernels as it needs them, so one entry stands for all that an op can become.
proto::KernelDef KernelOf(const OpDef& op) {
  proto::KernelDef kernel;
  kernel.set_op(op.name);
  kernel.set_device_type("CPU");
  for (const AttrDef& attr : op.attrs) {
    const DTypeSet dtypes = attr.allowed_dtypes - attr.lacking_dtypes;
    if (dtypes == DTypeSet::All()) continue;
    proto::KernelDef::AttrConstraint& constraint = *kernel.add_constraint();
    constraint.set_name(attr.name);
    for (int number = 0; number < kDTypeCount; ++number) {
      if (dtypes.Contains(DType{number}))
        constraint.mutable_allowed_values()->mutable_list()->add_type(number);
    }
  }
  return kernel;
}

}  // namespace

TF_Buffer* TF_GetAllRegisteredKernels(TF_Status* status) {
  return Guard<TF_Buffer*>(status, nullptr, [] {
    proto::KernelList list;
    for (const OpDef& op : BuiltinOps().ops()) *list.add_kernel() = KernelOf(op);
    return NewBuffer(list);
  });
}

TF_Buffer* TF_GetRegisteredKernelsForOp(const char* op_name, TF_Status* status) {
  return Guard<TF_Buffer*>(status, nullptr, [&]() -> absl::StatusOr<TF_Buffer*> {
    KEEN_REQUIRE_NON_NULL(op_name);
    proto::KernelList list;
    if (const OpDef* op = BuiltinOps().Find(op_name)) *list.add_kernel() = KernelOf(*op);
    return NewBuffer(list);
  });
}

TF_ApiDefMap* TF_NewApiDefMap(TF_Buffer* op_list, TF_Status* status) {
  return Guard<TF_ApiDefMap*>(status, nullptr, [&]() -> absl::StatusOr<TF_ApiDefMap*> {
    KEEN_ASSIGN_OR_RETURN(const auto ops, ReadMessage<proto::OpList>(op_list));
    return new TF_ApiDefMap{ApiDefMap(ops)};
  });
}

void TF_DeleteApiDefMap(TF_ApiDefMap* map) { delete map; }

void TF_ApiDefMapPut(TF_ApiDefMap* map, const char* text, size_t length, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(map);
    if (length != 0) KEEN_REQUIRE_NON_NULL(text);
    const std::scoped_lock lock(map->mutex);
    if (!map->has_been_read) return map->value.Put({text, length});
    return absl::FailedPreconditionError("the map cannot change after TF_ApiDefMapGet");
  });
}

TF_Buffer* TF_ApiDefMapGet(TF_ApiDefMap* map, const char* op_name, size_t length,
                           TF_Status* status) {
  return Guard<TF_Buffer*>(status, nullptr, [&]() -> absl::StatusOr<TF_Buffer*> {
    KEEN_REQUIRE_NON_NULL(map);
    KEEN_REQUIRE_NON_NULL(op_name);
    const std::scoped_lock lock(map->mutex);
    map->has_been_read = true;
    const std::optional<proto::ApiDef> def = map->value.Get({op_name, length});
    if (!def) return nullptr;
    return NewBuffer(*def);
  });
}

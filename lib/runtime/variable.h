// Resource variables. They live on the host and never enter a trace: only the values they hold do.
#ifndef KEEN_LIB_RUNTIME_VARIABLE_H_
#define KEEN_LIB_RUNTIME_VARIABLE_H_

#include <memory>
#include <optional>
#include <string>

#include "lib/base/mutex.h"
#include "lib/runtime/shards.h"
#include "lib/runtime/tensor.h"

namespace keen {

struct Variable : HostObject {
  ~Variable() override;

  std::string name;
  const Device* device = nullptr;
  // An anonymous variable has its dtype from the start; a named one, from its first assignment.
  std::optional<DType> fixed_dtype;

  Mutex mutex;  // Taken before any trace's lock.
  std::optional<Tensor> value;
  std::optional<Layout> layout;  // How each new value is split, if the variable is sharded.
};

// Null unless the tensor is a variable's handle.
inline Variable* VariableOf(const Tensor& tensor) {
  if (tensor.type.dtype != DType::kResource) return nullptr;
  return dynamic_cast<Variable*>(tensor.cell->buffer->object().get());
}

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_VARIABLE_H_

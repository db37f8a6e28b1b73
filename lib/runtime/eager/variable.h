// Resource variables. They live on the host and never enter a trace: only the values they hold do.
#ifndef KEEN_LIB_RUNTIME_EAGER_VARIABLE_H_
#define KEEN_LIB_RUNTIME_EAGER_VARIABLE_H_

#include <memory>
#include <optional>
#include <string>

#include "lib/runtime/mesh/shards.h"
#include "lib/runtime/trace/tensor.h"
#include "lib/support/mutex.h"

namespace keen {

struct Variable : HostObject {
  ~Variable() override;

  std::string name;
  const Device* device = nullptr;
  // An anonymous variable has its dtype from the start; a named one, from its first assignment.
  std::optional<DType> fixed_dtype;
  // Those of an anonymous variable. A function that captures it does not rely on a size of -1.
  Dims declared_sizes;

  const std::optional<Tensor>& value() const { return value_; }
  void set_value(std::optional<Tensor> value) {
    value_ = std::move(value);
    ++version_;
  }
  // Tells whether the value has changed. To keep the value for that would make each update copy it.
  uint64_t version() const { return version_; }

  Mutex mutex;                   // Guards the value and the layout. Taken before any trace's lock.
  std::optional<Layout> layout;  // How each new value is split, if the variable is sharded.

 private:
  std::optional<Tensor> value_;
  uint64_t version_ = 0;
};

// Null unless the tensor is a variable's handle.
inline Variable* VariableOf(const Tensor& tensor) {
  if (tensor.type.dtype != DType::kResource) return nullptr;
  return dynamic_cast<Variable*>(tensor.cell->buffer->object().get());
}

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_EAGER_VARIABLE_H_

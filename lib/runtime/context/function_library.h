// The functions that a context knows by name.
#ifndef KEEN_LIB_RUNTIME_CONTEXT_FUNCTION_LIBRARY_H_
#define KEEN_LIB_RUNTIME_CONTEXT_FUNCTION_LIBRARY_H_

#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "lib/ops/op_def.h"
#include "lib/support/mutex.h"
#include "lib/support/ref.h"

namespace keen {

// To the runtime a function is a composite op. lib/graph/functions knows what is inside.
struct Function {
  virtual ~Function() = default;

  OpDef op;
  std::string definition;  // a serialised FunctionDef; equal only for equal functions
};

// The functions at one moment. Never changes while anyone but its library refers to it.
class FunctionTable : public RefCounted<FunctionTable> {
 public:
  // Null if there is none.
  std::shared_ptr<const Function> Find(absl::string_view name) const;

 private:
  friend class FunctionLibrary;
  struct Entry {
    std::shared_ptr<const Function> function;
    int64_t registrations = 0;
  };
  absl::flat_hash_map<std::string, Entry> entries_;
};

// Any thread may use it.
class FunctionLibrary {
 public:
  // Adding an equal function again counts, and takes one more removal. A different one of the same
  // name, or the removal of an absent one, is INVALID_ARGUMENT.
  absl::Status Add(std::shared_ptr<const Function> function);
  absl::Status Remove(absl::string_view name);

  // A call uses the table of the moment when it was issued, at every depth.
  Ref<FunctionTable> Snapshot() const;

 private:
  FunctionTable& MutableTable();

  mutable Mutex mutex_;
  Ref<FunctionTable> table_ = MakeRef<FunctionTable>();
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_CONTEXT_FUNCTION_LIBRARY_H_

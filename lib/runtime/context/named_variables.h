// The variables that names lead to. The contexts that serve one task's clients share a set.
#ifndef KEEN_LIB_RUNTIME_CONTEXT_NAMED_VARIABLES_H_
#define KEEN_LIB_RUNTIME_CONTEXT_NAMED_VARIABLES_H_

#include <map>
#include <memory>
#include <string>
#include <tuple>

#include "lib/runtime/eager/variable.h"
#include "lib/support/mutex.h"

namespace keen {

// Any thread may use it.
class NamedVariables {
 public:
  // The one variable of that name, which starts without a value. Only the device's type and index
  // count, so a variable is still found when its task has been renamed.
  std::shared_ptr<Variable> Find(const Device& device, const std::string& container,
                                 const std::string& name);

 private:
  using Key = std::tuple<std::string, std::optional<int>, std::string, std::string>;

  Mutex mutex_;
  std::map<Key, std::shared_ptr<Variable>> variables_;
  size_t count_after_pruning_ = 0;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_CONTEXT_NAMED_VARIABLES_H_

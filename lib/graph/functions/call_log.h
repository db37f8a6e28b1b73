// Which functions a context has called, for clients that ask for run metadata.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_CALL_LOG_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_CALL_LOG_H_

#include <map>
#include <string>
#include <vector>

#include "lib/graph/functions/body.h"
#include "lib/runtime/context/context.h"
#include "lib/support/mutex.h"

namespace keen {

// Has one entry for each name, so it does not grow with the number of calls.
class CallLog : public ContextState {
 public:
  ~CallLog() override { set_enabled(false); }

  // Costs one load unless some context has enabled its log.
  static void Note(Context& context, const Function& function, const Body& body);

  static bool IsAnyEnabled();

  void set_enabled(bool enabled);
  // The ops of the bodies, separated by commas.
  std::string OpNames();
  // Empties the log into a serialised RunMetadata. Each function is the library of one graph.
  absl::StatusOr<std::string> TakeRunMetadata();

 private:
  struct Entry {
    std::string definition;
    std::vector<std::string> op_names;
  };

  Mutex mutex_;
  bool is_enabled_ = false;
  std::map<std::string, Entry> entries_;
};

}  // namespace keen

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_CALL_LOG_H_

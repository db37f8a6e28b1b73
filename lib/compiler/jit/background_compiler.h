// Compiles on threads of its own, which exist only while there is something to compile.
#ifndef KEEN_LIB_COMPILER_JIT_BACKGROUND_COMPILER_H_
#define KEEN_LIB_COMPILER_JIT_BACKGROUND_COMPILER_H_

#include <atomic>
#include <memory>

namespace keen::compiler {

class BackgroundJob {
 public:
  virtual ~BackgroundJob() = default;

  // Must not throw.
  virtual void Run() = 0;

  std::atomic<double> urgency = 0;  // The highest goes first.
};

// Does nothing if the job is waiting or running already. It may be dropped without having run, as
// in the child of a fork, or if the system refuses a thread. Then it can be submitted again.
void CompileInBackground(std::shared_ptr<BackgroundJob> job);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_JIT_BACKGROUND_COMPILER_H_

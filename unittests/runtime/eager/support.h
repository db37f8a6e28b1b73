// Executors, cancellation managers and collectives for tests.
#ifndef KEEN_UNITTESTS_RUNTIME_EAGER_SUPPORT_H_
#define KEEN_UNITTESTS_RUNTIME_EAGER_SUPPORT_H_

#include "unittests/c_api/support/harness.h"

namespace keen::test {

struct Executor : Owned<TFE_Executor, TFE_DeleteExecutor> {
  using Owned::Owned;
  // An asynchronous one.
  explicit Executor(int in_flight_limit = 0)
      : Owned(TFE_NewExecutor(true, true, in_flight_limit)) {}

  Status Wait() const;
};

// Gives the calling thread an executor until the end of the scope.
class ScopedExecutor : public Executor {
 public:
  explicit ScopedExecutor(TFE_Context* context, const Executor& executor = Executor(0));
  ScopedExecutor(const ScopedExecutor&) = delete;
  ScopedExecutor& operator=(const ScopedExecutor&) = delete;
  ~ScopedExecutor() { TFE_ContextSetExecutorForThread(context_, before_); }

 private:
  TFE_Context* context_;
  const Executor before_;
};

struct Canceller : Owned<TFE_CancellationManager, TFE_DeleteCancellationManager> {
  Canceller() : Owned(TFE_NewCancellationManager()) {}

  void Cancel() const { TFE_CancellationManagerStartCancel(*this); }
};

struct Collective {
  // The part of one CPU in it.
  Op On(TFE_Context* context, int cpu, const Handle& value) const;

  int size = 2;
  int group = 1;
  int instance = 1;
  std::string merge = "Add";
  std::string final = "Id";
};

// Holds the calling thread's asynchronous executor still, with a collective that lacks a member.
// The context needs two CPUs.
class Gate {
 public:
  explicit Gate(TFE_Context* context);
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { Open(); }

  // Pending until the gate opens, and then 3.
  const Handle& value() const { return value_; }
  void Open();

 private:
  TFE_Context* context_;
  Collective collective_;
  Handle value_;
  bool is_open_ = false;
};

// Fails because of its values.
Op DivideByZero(TFE_Context* context);
Status TryResolve(const Handle& handle);
Status WaitForAll(TFE_Context* context);
Handle CopyTo(TFE_Context* context, const Handle& value, const std::string& device,
              TF_Status* status = ExpectOk());
Handle Pack(TFE_Context* context, const Handles& components, TF_Status* status);

// Polls for up to a minute.
bool Eventually(const std::function<bool()>& condition);
// Gives other threads the time to reach a wait. A test must pass however long they take.
void Linger(int milliseconds = 50);

}  // namespace keen::test

#endif  // KEEN_UNITTESTS_RUNTIME_EAGER_SUPPORT_H_

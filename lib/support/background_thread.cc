#include "lib/support/background_thread.h"

#include <pthread.h>

#include <algorithm>
#include <csignal>
#include <memory>
#include <system_error>

#include "lib/support/status.h"

namespace keen {
namespace {

// The default follows `ulimit -s`, which may be too little for the compiler.
constexpr size_t kMinStackBytes = size_t{2} << 20;

struct Job {
  const char* name;
  std::function<void()> body;
};

void* RunJob(void* argument) {
  const std::unique_ptr<Job> job(static_cast<Job*>(argument));
  pthread_setname_np(pthread_self(), job->name);
  job->body();
  return nullptr;
}

// Zero, or an errno.
int StartDetached(Job* job) {
  pthread_attr_t attributes;
  if (const int error = pthread_getattr_default_np(&attributes)) return error;
  size_t stack_bytes = 0;
  pthread_attr_getstacksize(&attributes, &stack_bytes);
  pthread_attr_setstacksize(&attributes, std::max(stack_bytes, kMinStackBytes));
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, RunJob, job);
  pthread_attr_destroy(&attributes);
  return error;
}

}  // namespace

absl::Status StartBackgroundThread(const char* name, std::function<void()> body) {
  auto* job = new Job{name, std::move(body)};
  // The thread inherits this mask.
  sigset_t all;
  sigset_t saved;
  sigfillset(&all);
  sigdelset(&all, SIGSEGV);
  pthread_sigmask(SIG_SETMASK, &all, &saved);
  const int error = StartDetached(job);
  pthread_sigmask(SIG_SETMASK, &saved, nullptr);
  if (error == 0) return absl::OkStatus();
  delete job;
  return Error(absl::StatusCode::kResourceExhausted,
               "cannot start a thread: ", std::generic_category().message(error));
}

}  // namespace keen

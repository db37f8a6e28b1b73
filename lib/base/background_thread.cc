#include "lib/base/background_thread.h"

#include <pthread.h>

#include <csignal>
#include <memory>
#include <system_error>

#include "lib/base/status.h"

namespace keen {
namespace {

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

}  // namespace

absl::Status StartBackgroundThread(const char* name, std::function<void()> body) {
  auto* job = new Job{name, std::move(body)};
  // The thread inherits this mask.
  sigset_t all;
  sigset_t saved;
  sigfillset(&all);
  sigdelset(&all, SIGSEGV);
  pthread_sigmask(SIG_SETMASK, &all, &saved);
  pthread_t thread{};
  const int error = pthread_create(&thread, nullptr, RunJob, job);
  pthread_sigmask(SIG_SETMASK, &saved, nullptr);
  if (error == 0) {
    pthread_detach(thread);
    return absl::OkStatus();
  }
  delete job;
  return Error(absl::StatusCode::kResourceExhausted,
               "cannot start a thread: ", std::generic_category().message(error));
}

}  // namespace keen

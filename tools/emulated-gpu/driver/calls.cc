// What every call goes through, and what tests can ask about that.
#include <cstdio>
#include <cstdlib>

#include "tools/emulated-gpu/driver/state.h"
#include "tools/emulated-gpu/testing.h"

namespace keen::emu {
namespace {

struct CallRecord {
  int64_t count = 0;
  std::map<int64_t, int> failures;  // codes, by the count at which they happen
};

class CallLog {
 public:
  CallLog() {
    const char* rest = std::getenv("KEEN_EMU_FAIL");
    char function[64];
    int nth = 0, code = 0, length = 0;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
    while (rest && std::sscanf(rest, "%63[^:]:%d:%d%n", function, &nth, &code, &length) == 3) {
      RecordOf(function).failures[nth] = code;
      rest += length + (rest[length] == ',');
    }
  }

  CallRecord& RecordOf(std::string_view function) {
    function = function.substr(0, function.find("_v"));
    const auto found = records.find(function);
    return found != records.end() ? found->second : records[std::string(function)];
  }

  std::mutex mutex;
  std::map<std::string, CallRecord, std::less<>> records;
  std::string last_error;
};

CallLog& call_log() {
  static auto& log = *new CallLog;
  return log;
}

// Appends a line for each count to the file that KEEN_EMU_REPORT names.
[[gnu::destructor]] void WriteReport() {
  const char* const path = std::getenv("KEEN_EMU_REPORT");
  std::FILE* const file = path ? std::fopen(path, "a") : nullptr;
  if (!file) return;
  const std::scoped_lock lock(state().mutex, call_log().mutex);
  for (const Device& device : state().devices)
    std::fprintf(file, "kernels:%d %ld\n", device.ordinal, device.kernels_run);
  for (const auto& [function, record] : call_log().records)
    std::fprintf(file, "%s %ld\n", function.c_str(), record.count);
  std::fclose(file);
}

}  // namespace

int CountCall(std::string_view function) {
  const std::scoped_lock lock(call_log().mutex);
  CallRecord& record = call_log().RecordOf(function);
  const auto failure = record.failures.extract(++record.count);
  return failure ? failure.mapped() : 0;
}

void Explain(std::string_view where, std::string_view message) {
  static const bool is_quiet = std::getenv("KEEN_EMU_QUIET") != nullptr;
  const std::scoped_lock lock(call_log().mutex);
  call_log().last_error.assign(where).append(": ").append(message);
  if (!is_quiet) std::fprintf(stderr, "emulated GPU: %s\n", call_log().last_error.c_str());
}

CUresult Call(const char* function, const std::function<void()>& body, bool needs_init) {
  if (const int code = CountCall(function)) return static_cast<CUresult>(code);
  const std::scoped_lock lock(state().mutex);
  try {
    if (needs_init && state().devices.empty())
      Fail(CUDA_ERROR_NOT_INITIALIZED, "cuInit has not succeeded");
    body();
    return CUDA_SUCCESS;
  } catch (const Error& error) {
    // There is no message for what a correct program may meet, or for what was explained before.
    if (!error.message.empty()) Explain(function, error.message);
    return error.code;
  } catch (const std::bad_alloc&) {
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
}

void Require(bool condition, const char* expectation) {
  if (!condition) Fail(CUDA_ERROR_INVALID_VALUE, "expected %s", expectation);
}

uintptr_t NewHandle() {
  static uintptr_t last = 0x1000;
  return last += 0x10;
}

}  // namespace keen::emu

using namespace keen::emu;

void KeenEmuFailCall(const char* function, int64_t nth, int code) {
  const std::scoped_lock lock(call_log().mutex);
  CallRecord& record = call_log().RecordOf(function);
  record.failures[record.count + nth] = code;
}

void KeenEmuClearFailures() {
  const std::scoped_lock lock(call_log().mutex);
  for (auto& [function, record] : call_log().records) record.failures.clear();
}

int64_t KeenEmuCallCount(const char* function) {
  const std::scoped_lock lock(call_log().mutex);
  return call_log().RecordOf(function).count;
}

const char* KeenEmuLastError() {
  thread_local std::string copy;
  const std::scoped_lock lock(call_log().mutex);
  return (copy = call_log().last_error).c_str();
}

int64_t KeenEmuKernelCount(int device) {
  const std::scoped_lock lock(state().mutex);
  return device >= 0 && device < state().devices.size() ? state().devices[device].kernels_run : 0;
}

int64_t KeenEmuLiveCount(const char* kind) {
  const State& all = state();
  const std::scoped_lock lock(state().mutex);
  size_t allocations = 0, bytes = 0, queued = 0, pools = all.pools.size();
  for (const auto& [address, allocation] : all.allocations) {
    if (allocation.is_being_freed || allocation.is_variable) continue;
    ++allocations;
    bytes += allocation.size;
  }
  for (const auto& stream : all.queues) queued += stream->tasks.size();
  for (const Device& device : all.devices) pools -= device.default_pool != nullptr;
  const std::pair<std::string_view, size_t> counts[] = {
      {"allocations", allocations},
      {"allocated_bytes", bytes},
      {"host_allocations", all.host_allocations.size()},
      {"pools", pools},
      {"streams", all.streams.size()},
      {"events", all.events.size()},
      {"modules", all.modules.size()},
      {"graphs", all.graphs.size()},
      {"graph_execs", all.graph_execs.size()},
      {"queued", queued}};
  for (const auto& [name, count] : counts) {
    if (name == kind) return count;
  }
  return -1;
}

CUresult cuGetErrorName(CUresult error, const char** pStr) {
  if (!pStr) return CUDA_ERROR_INVALID_VALUE;
  static constexpr std::pair<CUresult, const char*> kNames[] = {
#include "tools/emulated-gpu/error_names.inc"
  };
  *pStr = nullptr;
  for (const auto& [code, name] : kNames) {
    if (code == error) *pStr = name;
  }
  return *pStr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult error, const char** pStr) { return cuGetErrorName(error, pStr); }

// A cluster plug-in whose streams are queues in memory, for a server that a fuzzer talks to.
#ifndef KEEN_TEST_FUZZ_MEMORY_STREAMS_H_
#define KEEN_TEST_FUZZ_MEMORY_STREAMS_H_

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include "keen/plugin.h"

// The methods are the client's end.
struct KEEN_Stream {
  // Gives the server a message, and waits until it wants the next, or for `patience` at most.
  void Send(std::string message, std::chrono::milliseconds patience);
  std::vector<std::string> TakeReplies();
  void Cancel();
  // Until the server has let go of the stream.
  void AwaitClosing();

  std::mutex mutex;
  std::condition_variable has_changed;
  std::deque<std::string> requests;
  std::vector<std::string> replies;
  bool is_awaited = false;
  bool is_cancelled = false;
  bool is_closed = false;
};

struct KEEN_Listener {
  // Hands the server a stream, which must last until the server has closed it.
  void Connect(KEEN_Stream& stream) const;

  int (*accept)(void* server, KEEN_Stream* stream) = nullptr;
  void* server = nullptr;
};

namespace keen::fuzz {

// It can only serve.
const KEEN_ClusterPlugin& MemoryPlugin();

}  // namespace keen::fuzz

#endif  // KEEN_TEST_FUZZ_MEMORY_STREAMS_H_

// Streams and events. Work runs only when something waits for it, and then only what that needs.
#include <chrono>
#include <utility>

#include "tools/emulated-gpu/driver/state.h"

namespace keen::emu {
namespace {

// A real stream also makes its caller wait, at about this many launches.
constexpr size_t kMaxQueuedTasks = 4096;
// A client that polls must get on, but not at once.
constexpr int kPollsBeforeRunning = 3;

bool IsReached(const Point& point) { return !point.stream || point.stream->done >= point.count; }

void Spoil(Device& device, const Error& error) {
  if (!error.message.empty()) Explain("device " + std::to_string(device.ordinal), error.message);
  device.sticky_error = error.code;
}

// A task waits only for older ones, so this is at most as deep as there are streams.
void RunTo(const Point& point) {
  while (!IsReached(point)) {
    Stream& stream = *point.stream;
    const Task task = std::move(stream.tasks.front());
    for (const Point& wait : task.waits) RunTo(wait);
    stream.tasks.pop_front();
    ++stream.done;
    try {
      if (task.work && stream.device.sticky_error == CUDA_SUCCESS) task.work();
    } catch (const Error& error) {
      Spoil(stream.device, error);
    } catch (const std::bad_alloc&) {
      Spoil(stream.device, {CUDA_ERROR_UNKNOWN, "the host has run out of memory"});
    }
  }
}

void Wait(const Point& point, const Device& device) {
  ForbidDuringCapture();
  RunTo(point);
  TrimPoolsToThresholds();
  CheckUsable(device);
}

void Poll(const Point& point, const Device& device, int& polls) {
  ForbidDuringCapture();
  if (!IsReached(point) && ++polls < kPollsBeforeRunning) throw Error{CUDA_ERROR_NOT_READY};
  polls = 0;
  RunTo(point);
  CheckUsable(device);
}

// The legacy stream waits for the blocking streams of its context, and they for it.
void AddImplicitWaits(const Stream& stream, std::vector<Point>& waits) {
  const std::shared_ptr<Stream>& legacy = stream.device.legacy_stream;
  if (stream.is_blocking && !legacy->tasks.empty()) waits.push_back(legacy->End());
  if (&stream != legacy.get()) return;
  for (const auto& other : state().queues) {
    if (&other->device != &stream.device || !other->is_blocking) continue;
    if (other->capture)
      FailCapture(*other, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, "the legacy stream is used");
    waits.push_back(other->End());
  }
}

Event& EventOf(CUevent handle) {
  Event& event = *state().events.Get(handle);
  CheckUsable(event.device);
  if (event.is_captured)
    Fail(CUDA_ERROR_CAPTURED_EVENT, "the event was last recorded in a capture");
  return event;
}

float MillisecondsBetween(const Event& start, const Event& end) {
  if (!start.milliseconds || !end.milliseconds || !start.point.stream || !end.point.stream ||
      &start.device != &end.device) {
    Fail(CUDA_ERROR_INVALID_HANDLE, "expected timed events of one context that have been recorded");
  }
  if (!IsReached(start.point) || !IsReached(end.point)) throw Error{CUDA_ERROR_NOT_READY};
  return *end.milliseconds - *start.milliseconds;
}

}  // namespace

std::shared_ptr<Stream> NewStream(Device& device, bool is_blocking) {
  std::erase_if(state().queues, [](const auto& stream) {
    return stream.use_count() == 1 && stream->tasks.empty();
  });
  return state().queues.emplace_back(std::make_shared<Stream>(device, is_blocking));
}

Stream& StreamOf(CUstream handle, Device* device) {
  if (!device) device = &CurrentDevice();
  CheckUsable(*device);
  if (!handle || handle == CU_STREAM_LEGACY)
    return *device->legacy_stream;  // NOLINT(performance-no-int-to-ptr)
  Stream& stream = *state().streams.Get(handle);
  CheckUsable(stream.device);
  return stream;
}

void Enqueue(Stream& stream, Work work, std::vector<Point> waits) {
  if (stream.capture) {
    if (stream.capture->is_invalid) throw Error{CUDA_ERROR_STREAM_CAPTURE_INVALIDATED};
    std::vector<Graph::Node>& nodes = stream.capture->graph.nodes;
    nodes.push_back({std::move(work), std::vector<size_t>(!nodes.empty(), nodes.size() - 1)});
    return;
  }
  static uint64_t clock = 0;
  stream.last_use = ++clock;
  AddImplicitWaits(stream, waits);
  stream.tasks.push_back({std::move(waits), std::move(work)});
  if (stream.tasks.size() > kMaxQueuedTasks) RunTo({stream.shared_from_this(), stream.done + 1});
}

void Synchronize(Stream& stream) {
  ForbidCapturing(stream);
  Enqueue(stream, nullptr);
  const Point end = stream.End();
  // The task above may refer to the caller's memory, so it runs even if the wait is an error.
  RunTo(end);
  Wait(end, stream.device);
}

// The stream that was used last goes first: the order least likely to hide a missing wait.
void RunAllWork(const Device& device) {
  std::vector<std::shared_ptr<Stream>> streams = state().queues;
  std::ranges::sort(streams,
                    [](const auto& a, const auto& b) { return a->last_use > b->last_use; });
  for (const auto& stream : streams) {
    if (&stream->device == &device) RunTo(stream->End());
  }
}

void EnqueueJointly(std::span<const DeviceStream> streams, JointWork work) {
  const std::scoped_lock lock(state().mutex);
  std::vector<Stream*> members;
  std::vector<const AddressSpace*> memories;
  std::vector<Point> arrivals;
  for (const auto& [ordinal, handle] : streams) {
    Device& device = DeviceAt(ordinal);
    Stream& stream = StreamOf(handle, &device);
    if (&stream.device != &device)
      Fail(CUDA_ERROR_INVALID_HANDLE, "the stream is not of device %d", ordinal);
    members.push_back(&stream);
    memories.push_back(&device);
    if (streams.size() == 1) continue;
    ForbidCapturing(stream);
    Enqueue(stream, nullptr);
    arrivals.push_back(stream.End());
  }
  const auto outcome = std::make_shared<CUresult>(CUDA_SUCCESS);
  Enqueue(
      *members[0],
      [=, work = std::move(work)] {
        try {
          work(memories);
        } catch (const Error& error) {
          *outcome = error.code;
          throw;
        }
      },
      std::move(arrivals));
  const Point end = members[0]->End();
  for (Stream* stream : std::span(members).subspan(1)) {
    Enqueue(*stream,
            [outcome] {
              if (*outcome != CUDA_SUCCESS) throw Error{*outcome};
            },
            {end});
  }
}

}  // namespace keen::emu

using namespace keen::emu;

CUresult cuCtxSynchronize() {
  return Call(__func__, [&] {
    const Device& device = CurrentDevice();
    for (const auto& stream : state().queues) {
      if (&stream->device == &device) ForbidCapturing(*stream);
    }
    RunAllWork(device);
    Wait({}, device);
  });
}

CUresult cuStreamCreate(CUstream* phStream, unsigned Flags) {
  return Call(__func__, [&] {
    Require(phStream && Flags <= CU_STREAM_NON_BLOCKING, "a result, and known flags");
    *phStream = state().streams.Add(NewStream(CurrentDevice(), Flags == CU_STREAM_DEFAULT));
  });
}

// Its work is still done.
CUresult cuStreamDestroy(CUstream hStream) {
  return Call(__func__, [&] {
    state().streams.Get(hStream)->capture.reset();
    state().streams.Remove(hStream);
  });
}

CUresult cuStreamSynchronize(CUstream hStream) {
  return Call(__func__, [&] { Synchronize(StreamOf(hStream)); });
}

CUresult cuStreamQuery(CUstream hStream) {
  return Call(__func__, [&] {
    Stream& stream = StreamOf(hStream);
    ForbidCapturing(stream);
    Poll(stream.End(), stream.device, stream.polls);
  });
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags) {
  return Call(__func__, [&] {
    Require(Flags == CU_EVENT_WAIT_DEFAULT, "no flags");
    Stream& stream = StreamOf(hStream);
    const Event& event = *state().events.Get(hEvent);
    if (event.is_captured) {
      if (event.point.stream.get() == &stream && stream.capture) return;
      Fail(CUDA_ERROR_NOT_SUPPORTED, "a capture of several streams is not emulated");
    }
    if (!event.point.stream) return;
    if (stream.capture)
      FailCapture(stream, CUDA_ERROR_STREAM_CAPTURE_ISOLATION, "it waits for work outside");
    Enqueue(stream, nullptr, {event.point});
  });
}

CUresult cuEventCreate(CUevent* phEvent, unsigned Flags) {
  return Call(__func__, [&] {
    Require(phEvent && Flags <= (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING),
            "a result, and known flags");
    *phEvent = state().events.Add(Event{
        CurrentDevice(), Flags & CU_EVENT_DISABLE_TIMING ? nullptr : std::make_shared<double>()});
  });
}

CUresult cuEventDestroy(CUevent hEvent) {
  return Call(__func__, [&] { state().events.Remove(hEvent); });
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream) {
  return Call(__func__, [&] {
    Stream& stream = StreamOf(hStream);
    Event& event = *state().events.Get(hEvent);
    if (&event.device != &stream.device)
      Fail(CUDA_ERROR_INVALID_HANDLE, "the event and the stream are of different contexts");
    if (event.milliseconds) event.milliseconds = std::make_shared<double>();
    Enqueue(stream, [time = event.milliseconds] {
      using Milliseconds = std::chrono::duration<double, std::milli>;
      if (time) *time = Milliseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
    });
    event.point = stream.End();
    event.is_captured = stream.capture.has_value();
    event.polls = 0;
  });
}

CUresult cuEventSynchronize(CUevent hEvent) {
  return Call(__func__, [&] {
    const Event& event = EventOf(hEvent);
    Wait(event.point, event.device);
  });
}

CUresult cuEventQuery(CUevent hEvent) {
  return Call(__func__, [&] {
    Event& event = EventOf(hEvent);
    Poll(event.point, event.device, event.polls);
  });
}

CUresult cuEventElapsedTime(float* pMilliseconds, CUevent hStart, CUevent hEnd) {
  return Call(__func__,
              [&] { Out(pMilliseconds) = MillisecondsBetween(EventOf(hStart), EventOf(hEnd)); });
}

// The symbol that drivers before CUDA 12.8 have too.
#undef cuEventElapsedTime
extern "C" [[gnu::visibility("default")]] CUresult cuEventElapsedTime(float* milliseconds,
                                                                      CUevent start, CUevent end) {
  return cuEventElapsedTime_v2(milliseconds, start, end);
}

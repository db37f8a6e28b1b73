#include "lib/runtime/cuda/loaded_executable.h"

#include <algorithm>
#include <cstring>

#include "lib/support/options.h"
#include "lib/support/profile.h"
#include "lib/support/statistics.h"

namespace keen::cuda {
namespace {

// Host inputs up to this size travel in the frame.
constexpr size_t kMaxFramedInputBytes = size_t{16} << 10;
// Building a graph costs as much as some runs without one, and launching it as about two kernels.
constexpr int kRunsBeforeGraphs = 3;
constexpr size_t kMinLaunchesInGraph = 3;

constexpr size_t kWordBytes = sizeof(CUdeviceptr);

size_t WordsFor(size_t bytes) { return RoundUp(bytes, kGpuAlignment) / kWordBytes; }

// Where the buffers of one run are.
struct Bindings {
  void Add(Ref<Buffer> buffer) {
    addresses.push_back(AddressOf(*buffer));
    made.push_back(std::move(buffer));
  }
  void Add(CUdeviceptr address) {
    addresses.push_back(address);
    made.emplace_back();
  }

  absl::InlinedVector<CUdeviceptr, 64> addresses;
  absl::InlinedVector<Ref<Buffer>, 64> made;  // for this run, or null
  absl::InlinedVector<int, 16> framed;        // inputs, which have no address yet
  bool reads_client_memory = false;
  bool has_launched = false;
};

class LoadedExecutable final : public DeviceExecutable {
 public:
  LoadedExecutable(Gpu& gpu, GpuExecutable executable)
      : gpu_(gpu), executable_(std::move(executable)) {}

  absl::Status Load();
  absl::Status Run(absl::Span<Buffer* const> inputs, absl::FunctionRef<bool(int)> may_overwrite,
                   absl::Span<Ref<Buffer>> outputs) override;
  bool is_generic() const override { return executable_.is_generic; }

 private:
  struct Step {
    const GpuLaunch& launch;
    std::shared_ptr<Module> module;
    size_t table;  // in words from the start of the frame
    bool uses_blas;

    KernelCall CallAt(CUdeviceptr frame) const {
      return {module->function(), launch.blocks, frame + table * kWordBytes};
    }
  };
  // The steps [begin, end), which are the same calls in every run.
  struct Stretch {
    size_t begin;
    size_t end;
    std::unique_ptr<Graph> graph;
  };

  bool fits_in_frame() const { return table_words_ * kWordBytes <= Frame::kBytes; }

  absl::Status BindInputs(absl::Span<Buffer* const> inputs, Bindings& bindings) const;
  absl::Status BindResults(absl::Span<Buffer* const> inputs,
                           absl::FunctionRef<bool(int)> may_overwrite, Bindings& bindings) const;
  absl::Status BindTemporaries(Bindings& bindings) const;
  absl::Status Enqueue(absl::Span<Buffer* const> inputs, Bindings& bindings);

  // These need the frame's lock.
  absl::Status UploadFrame(CUdeviceptr frame, absl::Span<Buffer* const> inputs,
                           Bindings& bindings) const;
  absl::Status BuildGraphs();
  absl::Status LaunchAll(CUdeviceptr frame, bool& has_launched) const;
  absl::Status Launch(const Step& step, CUdeviceptr frame) const;
  absl::Status LaunchProfiled(const Step& step, CUdeviceptr frame) const;

  Gpu& gpu_;
  const GpuExecutable executable_;
  std::vector<Step> steps_;
  size_t table_words_ = 0;
  // Under the frame's lock.
  int runs_before_graphs_ = kRunsBeforeGraphs;
  std::vector<Stretch> stretches_;
};

absl::Status LoadedExecutable::Load() {
  for (const GpuLaunch& launch : executable_.launches) {
    if (launch.blocks == 0) continue;
    KEEN_ASSIGN_OR_RETURN(std::shared_ptr<Module> module, gpu_.FindModule(launch.code));
    steps_.push_back({launch, std::move(module), table_words_, launch.matmul && gpu_.blas.Load()});
    table_words_ += WordsFor(
        (KEEN_KERNEL_FIRST_PARAMETER_WORD(launch.arguments.size()) + launch.parameters.size()) *
        kWordBytes);
  }
  return absl::OkStatus();
}

absl::Status LoadedExecutable::BindInputs(absl::Span<Buffer* const> inputs,
                                          Bindings& bindings) const {
  const bool may_frame = !CurrentOptions().guard_pages;
  size_t words = table_words_;
  for (int i = 0; i < inputs.size(); ++i) {
    const Buffer& input = *inputs[i];
    if (const PoolMemory* pooled = PoolMemoryOf(input); pooled != nullptr && pooled->is_spoiled) {
      return Error(absl::StatusCode::kDataLoss, "a launch on ", gpu_.queue.name(),
                   " failed while a value was being updated in place, and that value is lost");
    }
    const DeviceMemory* memory = DeviceMemoryOf(input);
    if (memory != nullptr && &memory->owner == &gpu_ && AddressOf(*memory) % kGpuAlignment == 0) {
      bindings.Add(AddressOf(*memory));
      bindings.reads_client_memory |= input.client_can_write();
    } else if (memory == nullptr && may_frame && input.size() <= kMaxFramedInputBytes &&
               (words + WordsFor(input.size())) * kWordBytes <= Frame::kBytes) {
      words += WordsFor(input.size());
      bindings.framed.push_back(i);
      bindings.Add(0);
    } else {
      KEEN_ASSIGN_OR_RETURN(Ref<Buffer> copy, gpu_.Upload(input));
      bindings.Add(std::move(copy));
    }
  }
  return absl::OkStatus();
}

absl::Status LoadedExecutable::BindResults(absl::Span<Buffer* const> inputs,
                                           absl::FunctionRef<bool(int)> may_overwrite,
                                           Bindings& bindings) const {
  // A copy that was made for this run may always be overwritten.
  const auto offered = [&](int donor) -> Buffer* {
    if (donor < 0) return nullptr;
    if (bindings.made[donor]) return bindings.made[donor].get();
    Buffer* input = inputs[donor];
    return input->object() && !input->client_can_write() && may_overwrite(donor) ? input : nullptr;
  };
  for (const auto [bytes, donor, appends] : executable_.results) {
    if (Buffer* taken = offered(appends ? -1 : donor);
        taken != nullptr && DeviceMemoryOf(*taken)->size == bytes) {
      bindings.Add(Ref<Buffer>::Share(taken));
    } else {
      KEEN_ASSIGN_OR_RETURN(Ref<Buffer> fresh, gpu_.allocator.Allocate(bytes));
      bindings.Add(std::move(fresh));
    }
  }
  return absl::OkStatus();
}

absl::Status LoadedExecutable::BindTemporaries(Bindings& bindings) const {
  if (CurrentOptions().guard_pages) {
    for (const Executable::Temporary& temporary : executable_.temporaries) {
      KEEN_ASSIGN_OR_RETURN(Ref<Buffer> own, gpu_.allocator.Allocate(temporary.bytes));
      bindings.Add(std::move(own));
    }
  } else if (!executable_.temporaries.empty()) {
    KEEN_ASSIGN_OR_RETURN(Ref<Buffer> arena, gpu_.allocator.Allocate(executable_.arena_bytes));
    for (const Executable::Temporary& temporary : executable_.temporaries)
      bindings.Add(AddressOf(*arena) + temporary.arena_offset);
    bindings.Add(std::move(arena));
  }
  return absl::OkStatus();
}

absl::Status LoadedExecutable::UploadFrame(CUdeviceptr frame, absl::Span<Buffer* const> inputs,
                                           Bindings& bindings) const {
  std::vector<CUdeviceptr>& words = gpu_.frame.words;
  words.assign(table_words_, 0);
  for (const int index : bindings.framed) {
    const Buffer& input = *inputs[index];
    if (input.size() == 0) continue;
    const size_t start = words.size();
    words.resize(start + WordsFor(input.size()));
    std::memcpy(&words[start], input.data(), input.size());
    bindings.addresses[index] = frame + start * kWordBytes;
    Count(KEEN_COUNTER_GPU_COPIED_BYTES, static_cast<int64_t>(input.size()));
  }
  for (const Step& step : steps_) {
    CUdeviceptr* word = &words[step.table];
    for (const auto [buffer, byte_offset] : step.launch.arguments)
      *word++ = bindings.addresses[buffer] + byte_offset;
    std::ranges::copy(step.launch.parameters, word + 1);
  }
  return gpu_.uploader.Copy(frame, words.data(), words.size() * kWordBytes);
}

// cuBLAS is given addresses and not a table, and a copy may have nothing to do, so those steps
// stay between the graphs.
absl::Status LoadedExecutable::BuildGraphs() {
  for (size_t begin = 0; begin < steps_.size();) {
    std::vector<KernelCall> calls;
    size_t end = begin;
    for (; end < steps_.size() && !steps_[end].uses_blas && !steps_[end].launch.is_copy; ++end)
      calls.push_back(steps_[end].CallAt(gpu_.frame.address));
    if (calls.size() >= kMinLaunchesInGraph) {
      auto graph = std::make_unique<Graph>(gpu_.queue);
      absl::Status status = graph->Build(calls);
      if (!status.ok()) return absl::IsResourceExhausted(status) ? absl::OkStatus() : status;
      stretches_.push_back({begin, end, std::move(graph)});
    }
    begin = end + 1;
  }
  return absl::OkStatus();
}

absl::Status LoadedExecutable::Launch(const Step& step, CUdeviceptr frame) const {
  const CUdeviceptr* addresses = &gpu_.frame.words[step.table];
  if (step.launch.is_copy && addresses[0] == addresses[1]) return absl::OkStatus();
  if (const std::optional<PlainMatmul>& matmul = step.launch.matmul; matmul && step.uses_blas) {
    KEEN_ASSIGN_OR_RETURN(const bool is_queued, gpu_.blas.Multiply(*matmul, addresses));
    if (is_queued) return absl::OkStatus();
  }
  return LaunchKernel(gpu_.queue, step.CallAt(frame));
}

// Waits for it, so that the span lies where the kernel ran.
absl::Status LoadedExecutable::LaunchProfiled(const Step& step, CUdeviceptr frame) const {
  const Queue& queue = gpu_.queue;
  const LaunchProfile& profile = *step.launch.profile;
  Event begin;
  Event end;
  KEEN_RETURN_IF_ERROR(queue.Create(begin, CU_EVENT_DEFAULT));
  KEEN_RETURN_IF_ERROR(queue.Create(end, CU_EVENT_DEFAULT));
  ProfileSpan span("kernel", profile.name);
  KEEN_RETURN_IF_ERROR(queue.Call(driver.EventRecord, begin.get(), queue.stream()));
  KEEN_RETURN_IF_ERROR(Launch(step, frame));
  KEEN_RETURN_IF_ERROR(queue.Call(driver.EventRecord, end.get(), queue.stream()));
  KEEN_RETURN_IF_ERROR(queue.Call(driver.EventSynchronize, end.get()));
  float milliseconds = 0;
  KEEN_RETURN_IF_ERROR(queue.Call(driver.EventElapsedTime, &milliseconds, begin.get(), end.get()));
  if (!span) return absl::OkStatus();
  const double nanoseconds = std::max(1.0, 1e6 * milliseconds);
  span.Add("device", queue.name());
  span.Add("device us", nanoseconds / 1e3);
  span.Add("GFLOP/s", profile.operations / nanoseconds);
  span.Add("GB/s", profile.bytes / nanoseconds);
  span.Add("loops", profile.loops);
  return absl::OkStatus();
}

absl::Status LoadedExecutable::LaunchAll(CUdeviceptr frame, bool& has_launched) const {
  const bool is_profiling = IsProfiling();
  auto stretch = is_profiling ? stretches_.end() : stretches_.begin();
  has_launched = is_profiling;  // A profiled step may fail after its launch.
  for (size_t i = 0; i < steps_.size(); has_launched = true) {
    if (stretch != stretches_.end() && stretch->begin == i) {
      KEEN_RETURN_IF_ERROR(stretch->graph->Launch());
      i = (stretch++)->end;
    } else {
      const Step& step = steps_[i++];
      KEEN_RETURN_IF_ERROR(is_profiling && step.launch.profile ? LaunchProfiled(step, frame)
                                                               : Launch(step, frame));
    }
  }
  Count(KEEN_COUNTER_LAUNCHES, std::ssize(steps_));
  Count(KEEN_COUNTER_GPU_LAUNCHES, std::ssize(steps_));
  if (!is_profiling && !stretches_.empty()) Count(KEEN_COUNTER_GPU_GRAPH_LAUNCHES);
  return absl::OkStatus();
}

absl::Status LoadedExecutable::Enqueue(absl::Span<Buffer* const> inputs, Bindings& bindings) {
  const std::scoped_lock lock(gpu_.frame.mutex);
  if (fits_in_frame()) {
    KEEN_RETURN_IF_ERROR(gpu_.allocator.Reserve(gpu_.frame.address, Frame::kBytes));
    const bool is_hot = runs_before_graphs_ == 0;
    if (runs_before_graphs_ >= 0) --runs_before_graphs_;
    if (is_hot) KEEN_RETURN_IF_ERROR(BuildGraphs());
    bindings.Add(gpu_.frame.address);
  } else {
    KEEN_ASSIGN_OR_RETURN(Ref<Buffer> own, gpu_.allocator.Allocate(table_words_ * kWordBytes));
    bindings.Add(std::move(own));
  }
  const CUdeviceptr frame = bindings.addresses.back();
  KEEN_RETURN_IF_ERROR(UploadFrame(frame, inputs, bindings));
  return LaunchAll(frame, bindings.has_launched);
}

absl::Status LoadedExecutable::Run(absl::Span<Buffer* const> inputs,
                                   absl::FunctionRef<bool(int)> may_overwrite,
                                   absl::Span<Ref<Buffer>> outputs) {
  const Queue::Scope scope(gpu_.queue);
  KEEN_RETURN_IF_ERROR(scope.status());
  Bindings bindings;
  KEEN_RETURN_IF_ERROR(BindInputs(inputs, bindings));
  KEEN_RETURN_IF_ERROR(BindResults(inputs, may_overwrite, bindings));
  KEEN_RETURN_IF_ERROR(BindTemporaries(bindings));
  absl::Status status = Enqueue(inputs, bindings);
  // The client may write to its memory as soon as this returns.
  if (bindings.reads_client_memory) status.Update(gpu_.queue.Synchronize());
  if (!status.ok()) {
    for (size_t i = 0; bindings.has_launched && i < executable_.results.size(); ++i)
      PoolMemoryOf(*bindings.made[inputs.size() + i])->is_spoiled = true;
    return status;
  }
  for (size_t i = 0; i < executable_.results.size(); ++i) {
    outputs[i] = std::move(bindings.made[inputs.size() + i]);
    outputs[i]->ForgetCopies();
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<DeviceExecutable>> Load(Gpu& gpu, GpuExecutable executable) {
  const Queue::Scope scope(gpu.queue);
  KEEN_RETURN_IF_ERROR(scope.status());
  auto loaded = std::make_unique<LoadedExecutable>(gpu, std::move(executable));
  KEEN_RETURN_IF_ERROR(loaded->Load());
  return loaded;
}

}  // namespace keen::cuda

// Times a SavedModel of export_models.py on a library with TensorFlow's C API, or on OpenVINO.
// Prints milliseconds a run, milliseconds to load and run once, and the peak memory in MB.
#include <fstream>
#include <span>
#include <string>
#include <vector>

#include "tools/keen-bench/figures.h"
#include "tools/keen-bench/model.h"
#include "tools/keen-bench/timing.h"

namespace keen::bench {
namespace {

using Bytes = std::span<char>;

void ReadInput(const std::string& folder, Bytes input) {
  std::ifstream file(folder + "/x.bin", std::ios::binary);
  if (!file.read(input.data(), std::ssize(input)))
    Die(folder + " lacks its input; delete the folder to export it again");
}

class SessionRunner {
 public:
  explicit SessionRunner(const std::string& folder) : model_(folder) {
    std::vector<int64_t> shape(CALL(TF_GraphGetTensorNumDims, model_.graph, model_.input, status));
    CALL(TF_GraphGetTensorShape, model_.graph, model_.input, shape.data(), shape.size(), status);
    CheckStatus();
    input_ = Generate(CALL(TF_OperationOutputType, model_.input), shape, [] { return 0; });
    ReadInput(folder, BytesOf(input_));
  }

  // The result is valid until the next run.
  Bytes Run() {
    output_ = nullptr;
    output_ = model_.Run(input_);
    return BytesOf(output_);
  }

 private:
  static Bytes BytesOf(const HostTensor& tensor) {
    return {static_cast<char*>(CALL(TF_TensorData, tensor.get())),
            CALL(TF_TensorByteSize, tensor.get())};
  }

  const Model model_;
  HostTensor input_;
  HostTensor output_;
};

// Every object of OpenVINO's C API is an opaque pointer, so its headers are not needed.
class OpenVinoRunner {
 public:
  explicit OpenVinoRunner(const std::string& folder) {
    void* core = nullptr;
    Call("ov_core_create", &core);
    // Left alone, OpenVINO rounds to bf16 on a CPU that has instructions for it.
    using Compile = int (*)(void*, const char*, const char*, size_t, void**, ...);
    constexpr const char* kCompile = "ov_core_compile_model_from_file";
    void* model = nullptr;
    Check(kCompile, reinterpret_cast<Compile>(Symbol(kCompile))(
                        core, folder.c_str(), "CPU", /*property_args_size=*/4, &model,
                        "INFERENCE_PRECISION_HINT", "f32", "PERFORMANCE_HINT", "LATENCY"));
    Call("ov_compiled_model_create_infer_request", model, &request_);
    ReadInput(folder, BytesOf("ov_infer_request_get_input_tensor"));
  }

  // The result is valid until the next run.
  Bytes Run() {
    Call("ov_infer_request_infer", request_);
    // The shape is fixed, so the request keeps one buffer.
    if (output_.empty()) output_ = BytesOf("ov_infer_request_get_output_tensor");
    return output_;
  }

 private:
  static void Check(const std::string& name, int code) {
    if (code != 0) Die(name + " gave status " + std::to_string(code));
  }

  template <typename... Arguments>
  static void Call(const char* name, Arguments... arguments) {
    Check(name, reinterpret_cast<int (*)(Arguments...)>(Symbol(name))(arguments...));
  }

  Bytes BytesOf(const char* getter) const {
    void* tensor = nullptr;
    void* data = nullptr;
    size_t size = 0;
    Call(getter, request_, &tensor);
    Call("ov_tensor_data", tensor, &data);
    Call("ov_tensor_get_byte_size", tensor, &size);
    return {static_cast<char*>(data), size};
  }

  void* request_ = nullptr;
  Bytes output_;
};

template <typename Runner>
void Measure(const char* folder, double seconds, const char* output_file) {
  constexpr size_t kMinRuns = 10;
  const double start = Seconds();
  Runner runner(folder);
  Bytes output = runner.Run();
  const double loaded = Seconds();
  std::vector<double> times;
  while (times.size() < kMinRuns || Seconds() - loaded < seconds) {
    const double before = Seconds();
    output = runner.Run();
    times.push_back(Seconds() - before);
  }
  // The earlier half is the warm-up, in which Keen may still be compiling.
  times.erase(times.begin(), times.begin() + std::ssize(times) / 2);
  std::ofstream(output_file, std::ios::binary).write(output.data(), std::ssize(output));
  std::cout << Median(times) * 1e3 << " " << (loaded - start) * 1e3 << " " << PeakMegabytes()
            << "\n";
}

}  // namespace
}  // namespace keen::bench

int main(int argc, char** argv) {
  using namespace keen::bench;
  if (argc != 5) Die("usage: keen-bench-session LIBRARY MODEL SECONDS OUTPUT_FILE");
  const double seconds = std::strtod(argv[3], nullptr);
  OpenLibrary(argv[1]);
  if (dlsym(library, "ov_core_create") != nullptr) {
    Measure<OpenVinoRunner>(argv[2], seconds, argv[4]);
  } else {
    LoadLibrary(argv[1]);
    Measure<SessionRunner>(argv[2], seconds, argv[4]);
  }
}

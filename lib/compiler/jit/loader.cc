#include "lib/compiler/jit/loader.h"

#include <cmath>
#include <cstring>

#include "lib/support/mutex.h"
#include "lib/support/status.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/Core.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"

namespace keen::compiler {
namespace {

namespace orc = llvm::orc;

absl::Status ToStatus(llvm::Error error) {
  return error ? Error(absl::StatusCode::kInternal,
                       "cannot load a kernel: ", llvm::toString(std::move(error)))
               : absl::OkStatus();
}

// All that a kernel may call. The host's other symbols are out of its reach.
orc::SymbolMap RuntimeSymbols(orc::ExecutionSession& session) {
  orc::SymbolMap symbols;
  const auto add = [&](const char* name, auto* function) {
    symbols[session.intern(name)] = {
        orc::ExecutorAddr::fromPtr(function),
        llvm::JITSymbolFlags::Exported | llvm::JITSymbolFlags::Callable};
  };
  using Unary = double (*)(double);
  using Binary = double (*)(double, double);
  add("sin", static_cast<Unary>(::sin));
  add("cos", static_cast<Unary>(::cos));
  add("pow", static_cast<Binary>(::pow));
  add("fmod", static_cast<Binary>(::fmod));
  add("sinf", ::sinf);
  add("cosf", ::cosf);
  add("fmodf", ::fmodf);
  // LLVM makes these out of the ones above.
  add("sincos", ::sincos);
  add("sincosf", ::sincosf);
  add("exp2", static_cast<Unary>(::exp2));
  add("exp10", ::exp10);
  add("ldexp", static_cast<double (*)(double, int)>(::ldexp));
  add("memcpy", ::memcpy);
  add("memset", ::memset);
  return symbols;
}

class Loader {
 public:
  // Never destroyed: kernels may be running while the process exits.
  static absl::StatusOr<Loader*> Get() {
    static const auto* const loader = new absl::StatusOr<Loader*>([]() -> absl::StatusOr<Loader*> {
      auto process = orc::SelfExecutorProcessControl::Create();
      if (!process) return ToStatus(process.takeError());
      auto created = std::make_unique<Loader>(std::move(*process));
      KEEN_RETURN_IF_ERROR(ToStatus(
          created->runtime_.define(orc::absoluteSymbols(RuntimeSymbols(created->session_)))));
      return created.release();
    }());
    return *loader;
  }

  explicit Loader(std::unique_ptr<orc::ExecutorProcessControl> process)
      : session_(std::move(process)),
        layer_(session_),
        runtime_(session_.createBareJITDylib("runtime")) {
    // A failure also reaches the caller of `lookup`; the default reporter would print it.
    session_.setErrorReporter(llvm::consumeError);
  }

  absl::StatusOr<std::shared_ptr<const LoadedKernel>> Load(absl::string_view object) {
    // Every kernel has the same symbol, so each gets a library, and with it a resource tracker.
    orc::JITDylib& library = session_.createBareJITDylib(absl::StrCat(++library_count_));
    std::shared_ptr<LoadedKernel> kernel(new LoadedKernel{},
                                         [this, &library](const LoadedKernel* unused) {
                                           const std::scoped_lock lock(mutex_);
                                           llvm::consumeError(session_.removeJITDylib(library));
                                           session_.getSymbolStringPool()->clearDeadEntries();
                                           delete unused;
                                         });
    const std::scoped_lock lock(mutex_);
    library.addToLinkOrder(runtime_);
    KEEN_RETURN_IF_ERROR(ToStatus(
        layer_.add(library, llvm::MemoryBuffer::getMemBufferCopy({object.data(), object.size()}))));
    auto symbol = session_.lookup({&library}, KEEN_KERNEL_SYMBOL);
    if (!symbol) return ToStatus(symbol.takeError());
    kernel->function = symbol->getAddress().toPtr<KEEN_CpuKernel>();
    return kernel;
  }

 private:
  Mutex mutex_;
  orc::ExecutionSession session_;
  orc::ObjectLinkingLayer layer_;
  orc::JITDylib& runtime_;
  std::atomic<uint64_t> library_count_ = 0;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const LoadedKernel>> LoadKernel(absl::string_view object) {
  KEEN_ASSIGN_OR_RETURN(Loader* const loader, Loader::Get());
  return loader->Load(object);
}

}  // namespace keen::compiler

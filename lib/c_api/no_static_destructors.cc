// The linker sends every registration of a static destructor in this library here, LLVM's included.
// Threads may still be compiling while the process exits, and the library is never unloaded.

// NOLINTNEXTLINE(clang-diagnostic-reserved-identifier): the linker's name.
extern "C" int __wrap___cxa_atexit(void (* /*destroy*/)(void*), void* /*object*/,
                                   void* /*library*/) {
  return 0;
}

// The linker sends every registration of a static destructor in this library here, LLVM's included.
// Threads may still be compiling while the process exits, and the library is never unloaded.

extern "C" int IgnoreDestructor(void (*destroy)(void*), void* object,
                                void* library) asm("__wrap___cxa_atexit");

int IgnoreDestructor(void (* /*destroy*/)(void*), void* /*object*/, void* /*library*/) { return 0; }

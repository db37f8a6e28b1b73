# Linking nothing else shows that running a compiled plan needs no LLVM.
keen_unittest(exec SOURCES executable_test.cc DEPENDS keen_exec)

// A kernel that calls a function which the process has, but the loader does not offer.
#include <unistd.h>

int kernel(void) { return getpid(); }

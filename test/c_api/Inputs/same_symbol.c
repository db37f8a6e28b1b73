// Loads each library that is named, and succeeds if all have TF_Version at one address.
#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char** argv) {
  void* first = NULL;
  for (int i = 1; i < argc; ++i) {
    void* library = dlopen(argv[i], RTLD_NOW);
    void* symbol = library != NULL ? dlsym(library, "TF_Version") : NULL;
    if (i == 1) first = symbol;
    if (symbol == NULL || symbol != first) return 1;
  }
  return 0;
}

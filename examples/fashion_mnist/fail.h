#ifndef KEEN_EXAMPLES_FASHION_MNIST_FAIL_H_
#define KEEN_EXAMPLES_FASHION_MNIST_FAIL_H_

#include <cstdlib>
#include <iostream>

namespace fashion_mnist {

// Prints the parts as one error message and ends the program.
template <typename... Parts>
[[noreturn]] void Fail(const Parts&... parts) {
  std::cerr << "fashion_mnist: ";
  (std::cerr << ... << parts) << "\n";
  std::exit(EXIT_FAILURE);
}

}  // namespace fashion_mnist

#endif  // KEEN_EXAMPLES_FASHION_MNIST_FAIL_H_

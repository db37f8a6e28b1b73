// Prints the IR of a traced function that returns a loss and its gradient.
#include <iostream>

#include "keen/keen.hpp"

int main() {
  keen::Checked(TF_SetTracingImplementation, "mlir");
  const keen::Function loss("loss", {{TF_FLOAT, {2, 2}}}, [](const keen::Tensors& x) {
    keen::Tape tape({x[0]});
    const keen::Tensor weights({2, 1}, std::vector<float>{1, 10});
    const keen::Tensor total = Sum(Square(MatMul(x[0], weights)));
    return keen::Tensors{total, tape.Gradient(total, x[0])};
  });
  std::cout << loss.ir();
}

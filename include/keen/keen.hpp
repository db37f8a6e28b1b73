// Keen for C++17 and later: header-only, over the C API. Failures are thrown as keen::Error.
// keen/nn.hpp adds layers, keen/optim.hpp optimizers, and keen/ops.hpp a function for every op.
//
//   keen::Variable w(keen::Tensor({2, 1}, {1.f, 2.f}));
//   keen::Tape tape({w});
//   keen::Tensor loss = keen::Mean(keen::Square(keen::MatMul(x, w) - y));
//   w -= 0.1 * tape.Gradient(loss, w);
#ifndef KEEN_KEEN_HPP_
#define KEEN_KEEN_HPP_

#include "keen/cpp/checkpoint.hpp"
#include "keen/cpp/context.hpp"
#include "keen/cpp/export.hpp"
#include "keen/cpp/function.hpp"
#include "keen/cpp/op.hpp"
#include "keen/cpp/ops.hpp"
#include "keen/cpp/random.hpp"
#include "keen/cpp/sharding.hpp"
#include "keen/cpp/tape.hpp"
#include "keen/cpp/tensor.hpp"
#include "keen/cpp/tensor_files.hpp"
#include "keen/cpp/variable.hpp"

#endif  // KEEN_KEEN_HPP_

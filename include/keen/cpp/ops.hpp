// Operators and the common functions on tensors, which follow NumPy. Op runs any other op.
#ifndef KEEN_CPP_OPS_HPP_
#define KEEN_CPP_OPS_HPP_

#include "keen/cpp/ops/arguments.hpp"
#include "keen/cpp/ops/convolution.hpp"
#include "keen/cpp/ops/creation.hpp"
#include "keen/cpp/ops/elementwise.hpp"
#include "keen/cpp/ops/indexing.hpp"
#include "keen/cpp/ops/matmul.hpp"
#include "keen/cpp/ops/pieces.hpp"
#include "keen/cpp/ops/reductions.hpp"
#include "keen/cpp/ops/shapes.hpp"
#include "keen/cpp/ops/sorting.hpp"
#include "keen/cpp/ops/subscript.hpp"

#endif  // KEEN_CPP_OPS_HPP_

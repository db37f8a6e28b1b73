// Layers, losses and the modules that hold them. docs/training.md is the guide.
#ifndef KEEN_NN_HPP_
#define KEEN_NN_HPP_

#include "keen/cpp/nn/attention.hpp"
#include "keen/cpp/nn/convolution.hpp"
#include "keen/cpp/nn/dropout.hpp"
#include "keen/cpp/nn/gradients.hpp"
#include "keen/cpp/nn/kv_cache.hpp"
#include "keen/cpp/nn/linear.hpp"
#include "keen/cpp/nn/losses.hpp"
#include "keen/cpp/nn/lstm.hpp"
#include "keen/cpp/nn/module.hpp"
#include "keen/cpp/nn/multihead_attention.hpp"
#include "keen/cpp/nn/normalization.hpp"
#include "keen/cpp/nn/recompute.hpp"
#include "keen/cpp/nn/sequential.hpp"
#include "keen/keen.hpp"

#endif  // KEEN_NN_HPP_

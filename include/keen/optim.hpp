// Optimizers, schedules, clipping and checkpoints of training. docs/training.md is the guide.
//
//   keen::optim::AdamW optimizer(model, {.learning_rate = 1e-3});
//   auto [loss, gradients] = keen::nn::ValueAndGradients(model, [&] { return Loss(model(x), y); });
//   keen::optim::ClipGradientNorm(gradients, 1);
//   optimizer.Step(gradients);
#ifndef KEEN_OPTIM_HPP_
#define KEEN_OPTIM_HPP_

#include "keen/cpp/optim/adam.hpp"
#include "keen/cpp/optim/checkpoints.hpp"
#include "keen/cpp/optim/clipping.hpp"
#include "keen/cpp/optim/optimizer.hpp"
#include "keen/cpp/optim/schedules.hpp"
#include "keen/cpp/optim/sgd.hpp"
#include "keen/nn.hpp"

#endif  // KEEN_OPTIM_HPP_

// Saving all that a training run needs to go on, and going on from there.
#ifndef KEEN_CPP_OPTIM_CHECKPOINTS_HPP_
#define KEEN_CPP_OPTIM_CHECKPOINTS_HPP_

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <string>
#include <utility>

#include "keen/cpp/checkpoint.hpp"
#include "keen/cpp/optim/optimizer.hpp"
#include "keen/cpp/random.hpp"

namespace keen {
inline namespace v1 {
namespace optim {

namespace detail {

inline std::map<std::string, NamedTensors> ReadParts(const std::string& prefix) {
  std::map<std::string, NamedTensors> parts;
  for (auto& [key, tensor] : Restore(prefix)) {
    const size_t slash = key.find('/');
    parts[key.substr(0, slash)][key.substr(slash + 1)] = std::move(tensor);
  }
  if (parts["random"].count("state") == 0)
    throw Error(TF_INVALID_ARGUMENT, prefix + " was not written by SaveCheckpoint");
  return parts;
}

}  // namespace detail

// Saves the model, the optimizer's state, the random state and `extras` as one checkpoint of
// keen::Save. A save that fails or is killed leaves the prefix's previous checkpoint.
inline void SaveCheckpoint(const std::string& prefix, const nn::Module& model,
                           const Optimizer& optimizer, const NamedTensors& extras = {}) {
  NamedTensors all = {{"random/state", RandomState()}};
  const auto add = [&](const std::string& part, const NamedTensors& tensors) {
    for (const auto& [name, tensor] : tensors) all[part + name] = tensor;
  };
  add("model/", model.State());
  add(optimizer.name() + "/", optimizer.State());
  add("extras/", extras);
  Save(prefix, all);
}

// False only if there is none. One that cannot be read counts, so that it is not overwritten.
inline bool CheckpointExists(const std::string& prefix) {
  return access((prefix + ".index").c_str(), F_OK) == 0 || errno != ENOENT;
}

// Restores what SaveCheckpoint saved, and returns the extras. For the checkpoint of another model
// or optimizer, it throws an error that names the difference, and changes nothing.
inline NamedTensors LoadCheckpoint(const std::string& prefix, const nn::Module& model,
                                   Optimizer& optimizer) {
  const std::string file = "LoadCheckpoint: " + prefix;
  std::map<std::string, NamedTensors> parts = detail::ReadParts(prefix);
  detail::CheckSameTypes(file + " is the checkpoint of another model", parts["model"],
                         model.State());
  const auto other = std::find_if(parts.begin(), parts.end(), [&](const auto& part) {
    const std::string& name = part.first;
    return name != "random" && name != "model" && name != "extras" && name != optimizer.name();
  });
  if (other != parts.end()) {
    throw Error(TF_INVALID_ARGUMENT, file + " is the checkpoint of another optimizer: it has " +
                                         other->first + "; expected " + optimizer.name());
  }
  const Tensor random_state = RandomState();
  SetRandomState(parts["random"]["state"]);
  try {
    optimizer.LoadState(parts[optimizer.name()]);
  } catch (const Error&) {
    SetRandomState(random_state);
    throw;
  }
  model.LoadState(parts["model"]);
  return parts["extras"];
}

// Restores only the model, as its LoadState does, for a program that does not train it.
inline void LoadModel(const std::string& prefix, const nn::Module& model) {
  model.LoadState(detail::ReadParts(prefix)["model"]);
}

}  // namespace optim
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_OPTIM_CHECKPOINTS_HPP_

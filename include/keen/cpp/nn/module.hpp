// The base of layers and models, which knows their variables by name.
//
//   struct Mlp : nn::Module {
//     nn::Linear up = Add("up", nn::Linear(784, 128));
//     nn::Linear down = Add("down", nn::Linear(128, 10));
//     Tensor operator()(const Tensor& x) const { return down(Relu(up(x))); }
//   };
#ifndef KEEN_CPP_NN_MODULE_HPP_
#define KEEN_CPP_NN_MODULE_HPP_

#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "keen/cpp/mode.hpp"
#include "keen/cpp/nn/initializers.hpp"
#include "keen/cpp/sharding.hpp"
#include "keen/cpp/variable.hpp"

namespace keen {
inline namespace v1 {
namespace nn {

// Copies of a module share its variables and its mode. A variable's name is its path, such as
// "blocks.0.up.weight". One that has several names is tied, and is listed under the first.
class Module {
 public:
  // How the variables whose names match a pattern, such as "*.up.weight", are split over a mesh.
  struct Annotation {
    std::string pattern;
    Splits splits;
  };
  // Whether LoadState requires the names on both sides to be the same.
  enum Matching : bool { kAllNames, kCommonNames };

  // The variables that an optimizer trains.
  NamedVariables Parameters() const { return Named(/*only_trained=*/true); }
  // The parameters, also the frozen ones, and the buffers.
  NamedVariables Variables() const { return Named(/*only_trained=*/false); }
  // The values of Variables().
  NamedTensors State() const {
    const NamedVariables variables = Variables();
    return {variables.begin(), variables.end()};
  }
  // How many numbers Parameters() holds.
  int64_t parameter_count() const {
    int64_t count = 0;
    for (const auto& [name, variable] : Parameters())
      count += keen::detail::Product(variable.declared_shape()).number();
    return count;
  }

  // Assigns each tensor to the variable of its name, casting between float dtypes. If a name, a
  // shape or a dtype does not fit, it throws and changes nothing.
  void LoadState(const NamedTensors& tensors, Matching matching = kAllNames) const {
    std::map<std::string, const Entry*> entries;
    std::map<Identity, std::pair<Variable, Tensor>> values;
    for (const auto& [name, entry] : Entries()) entries[name] = entry;
    for (const auto& [name, tensor] : tensors) {
      const auto found = entries.find(name);
      if (found != entries.end()) {
        const Variable& variable = found->second->variable;
        values.insert({IdentityOf(variable), {variable, Fitted(name, tensor, variable)}});
      } else if (matching == kAllNames) {
        throw Error(TF_INVALID_ARGUMENT, "LoadState: the module has no variable \"" + name + '"');
      }
    }
    for (const auto& [name, entry] : entries) {
      if (matching == kAllNames && values.count(IdentityOf(entry->variable)) == 0)
        throw Error(TF_NOT_FOUND, "LoadState: no tensor is named \"" + name + '"');
    }
    for (const auto& [identity, value] : values) value.first.Assign(value.second);
  }

  // A module starts in training mode, which Dropout and BatchNorm look at. ExportSavedModel sees
  // every module in evaluation mode.
  bool is_training() const { return node_->is_training && !keen::detail::Exporting::is_on(); }
  void SetTraining(bool is_training) const {
    for (const auto& [prefix, node] : Nodes()) node->is_training = is_training;
  }

  // Leaves the parameters whose names match out of Parameters(), or puts them back.
  void Freeze(const std::string& pattern = "*") const { SetFrozen("Freeze", pattern, true); }
  void Unfreeze(const std::string& pattern = "*") const { SetFrozen("Unfreeze", pattern, false); }

  // Splits variables over a mesh. A later annotation overrides an earlier one.
  void Shard(const Mesh& mesh, const std::vector<Annotation>& annotations) const {
    for (const Annotation& annotation : annotations) {
      for (const Entry* entry : Matches("Shard", annotation.pattern))
        mesh.ShardVariable(entry->variable, annotation.splits);
    }
  }

  // Stores the float parameters in another float dtype. Layers compute in their input's dtype.
  // Like Quantize, call it before you shard or trace the module, or make its optimizer.
  void To(TF_DataType dtype) const {
    if (!IsFloat(dtype))
      throw Error(TF_INVALID_ARGUMENT, "To: got " + DTypeName(dtype) + "; expected a float dtype");
    for (const auto& [name, entry] : Entries()) {
      const Variable& variable = entry->variable;
      if (entry->role == kBuffer || !IsFloat(variable.dtype()) || variable.dtype() == dtype)
        continue;
      variable.Replace(variable.is_initialized()
                           ? Variable(Cast(variable, dtype))
                           : Variable::Uninitialized(variable.declared_shape(), dtype));
    }
  }

  // Rounds the weight of each Linear and Embedding to int8, for inference. Each row gets a scale
  // in a new buffer, "weight_scale".
  void Quantize() const {
    std::map<Identity, Variable> scales;
    for (const auto& [prefix, node] : Nodes()) {
      if (!node->has_matrix) continue;
      Entry& matrix = node->entries.front();
      if (matrix.variable.dtype() != TF_INT8) {
        const Variable scale = RoundToInt8(matrix.variable);
        scales.insert({IdentityOf(matrix.variable), scale});
      }
      const auto scale = scales.find(IdentityOf(matrix.variable));
      if (scale == scales.end()) continue;
      matrix.role = kBuffer;
      node->entries.push_back({"weight_scale", scale->second, kBuffer});
    }
  }

 protected:
  // Each of these registers a part under a name, and returns it for a member to hold.
  template <typename Part>
  Part Add(const std::string& name, Part part) {
    CheckIsNew(name);
    node_->children.emplace_back(name, static_cast<const Module&>(part).node_);
    return part;
  }
  // `count` modules, each made from the arguments, named "name.0" and so on.
  template <typename Part, typename... Arguments>
  std::vector<Part> AddList(const std::string& name, int64_t count, const Arguments&... arguments) {
    std::vector<Part> parts;
    parts.reserve(std::max<int64_t>(count, 0));
    for (int64_t i = 0; i < count; ++i)
      parts.push_back(Add(name + "." + std::to_string(i), Part(arguments...)));
    return parts;
  }
  Variable AddParameter(const std::string& name, const Shape& shape, const Initializer& initial) {
    return AddEntry({name, NewVariable(name, shape, initial), kParameter});
  }
  // An existing variable, which may belong to another module too.
  Variable AddParameter(const std::string& name, const Variable& variable) {
    return AddEntry({name, variable, kParameter});
  }
  // A variable that is saved, but not trained.
  Variable AddBuffer(const std::string& name, const Shape& shape, const Initializer& initial) {
    return AddEntry({name, NewVariable(name, shape, initial), kBuffer});
  }

 private:
  friend class MatrixModule;

  enum Role { kParameter, kFrozen, kBuffer };
  struct Entry {
    std::string name;
    Variable variable;
    Role role;
  };
  struct Node {
    std::vector<Entry> entries;
    std::vector<std::pair<std::string, std::shared_ptr<Node>>> children;
    bool is_training = true;
    bool has_matrix = false;  // as its first entry
  };
  using Identity = const TFE_TensorHandle*;

  static Identity IdentityOf(const Variable& variable) { return variable.resource().handle(); }

  static Variable NewVariable(const std::string& name, const Shape& shape,
                              const Initializer& initial) {
    if (std::any_of(shape.begin(), shape.end(), [](int64_t size) { return size < 0; })) {
      throw Error(TF_INVALID_ARGUMENT, "Module: \"" + name + "\" would have the shape " +
                                           ToString(shape) + "; expected no negative size");
    }
    return keen::detail::SkippingInitializers::is_on() ? Variable::Uninitialized(shape, TF_FLOAT)
                                                       : Variable(initial(shape));
  }

  static Tensor Fitted(const std::string& name, const Tensor& tensor, const Variable& variable) {
    const TF_DataType dtype = variable.dtype();
    if (tensor.shape() == variable.declared_shape() &&
        (tensor.dtype() == dtype || (IsFloat(tensor.dtype()) && IsFloat(dtype))))
      return Cast(tensor, dtype);
    throw Error(TF_INVALID_ARGUMENT, "LoadState: \"" + name + "\" is " + DTypeName(tensor.dtype()) +
                                         ToString(tensor.shape()) + "; expected " +
                                         DTypeName(dtype) + ToString(variable.declared_shape()));
  }

  // Returns the scales of the rows.
  static Variable RoundToInt8(const Variable& matrix) {
    const Shape shape = matrix.declared_shape();
    if (!matrix.is_initialized()) {
      matrix.Replace(Variable::Uninitialized(shape, TF_INT8));
      return Variable::Uninitialized({shape[0]}, TF_FLOAT);
    }
    const Tensor weight = Cast(matrix, TF_FLOAT);
    const Tensor scale = Max(Abs(weight), 1, true) / 127;
    const Tensor steps = Round(weight / Where(scale > 0, scale, 1));
    matrix.Replace(Variable(Cast(steps, TF_INT8)));
    return Variable(Reshape(scale, {shape[0]}));
  }

  void CheckIsNew(const std::string& name) const {
    bool is_new = !name.empty();
    for (const Entry& entry : node_->entries) is_new &= entry.name != name;
    for (const auto& child : node_->children) is_new &= child.first != name;
    if (!is_new)
      throw Error(TF_INVALID_ARGUMENT, "Module: the name \"" + name + "\" is empty or taken");
  }

  Variable AddEntry(const Entry& entry) {
    CheckIsNew(entry.name);
    return node_->entries.emplace_back(entry).variable;
  }

  // This module and all its parts, each with the prefix of its names.
  std::vector<std::pair<std::string, Node*>> Nodes() const {
    std::vector<std::pair<std::string, Node*>> nodes;
    AppendNodes("", *node_, nodes);
    return nodes;
  }
  static void AppendNodes(const std::string& prefix, Node& node,
                          std::vector<std::pair<std::string, Node*>>& nodes) {
    nodes.emplace_back(prefix, &node);
    for (const auto& [name, child] : node.children) AppendNodes(prefix + name + ".", *child, nodes);
  }

  std::vector<std::pair<std::string, Entry*>> Entries() const {
    std::vector<std::pair<std::string, Entry*>> entries;
    for (const auto& [prefix, node] : Nodes()) {
      for (Entry& entry : node->entries) entries.emplace_back(prefix + entry.name, &entry);
    }
    return entries;
  }

  std::vector<Entry*> Matches(const std::string& caller, const std::string& pattern) const {
    std::vector<Entry*> matches;
    for (const auto& [name, entry] : Entries()) {
      if (fnmatch(pattern.c_str(), name.c_str(), 0) == 0) matches.push_back(entry);
    }
    if (matches.empty() && pattern != "*")
      throw Error(TF_NOT_FOUND, caller + ": no variable's name matches \"" + pattern + '"');
    return matches;
  }

  void SetFrozen(const std::string& caller, const std::string& pattern, bool is_frozen) const {
    for (Entry* entry : Matches(caller, pattern)) {
      if (entry->role != kBuffer) entry->role = is_frozen ? kFrozen : kParameter;
    }
  }

  // A tied variable is frozen if it is frozen under any of its names.
  NamedVariables Named(bool only_trained) const {
    NamedVariables named;
    std::map<Identity, std::string> first_names;
    for (const auto& [name, entry] : Entries()) {
      const auto [first, is_new] = first_names.insert({IdentityOf(entry->variable), name});
      if (is_new) named.insert({name, entry->variable});
      if (only_trained && entry->role != kParameter) named.erase(first->second);
    }
    return named;
  }

  std::shared_ptr<Node> node_ = std::make_shared<Node>();
};

}  // namespace nn
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_NN_MODULE_HPP_

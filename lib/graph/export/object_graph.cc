// The objects that Python's tf.saved_model.load makes: the signatures, and the variables both in a
// list and as attributes.
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "lib/formats/serialization/tensor_proto.h"
#include "lib/graph/export/model.h"

namespace keen::saved_model {
namespace {

using Object = proto::SavedObjectGraph::Object;

constexpr char kPlainObject[] = "_generic_user_object";
constexpr char kList[] = "trackable_list_wrapper";
// Python fills the gaps of a list, so a larger number in a name is the name of an attribute.
constexpr uint32_t kMaxListIndex = 1 << 16;

bool IsListIndex(const proto::ObjectReference& child) {
  uint32_t index = 0;
  return absl::SimpleAtoi(child.local_name(), &index) && index < kMaxListIndex &&
         absl::StrCat(index) == child.local_name();
}

// Python takes a variable's name for that of a scope of nodes.
std::string ToScopeName(std::string name) {
  std::ranges::replace_if(name, [](char c) { return !absl::ascii_isalnum(c) && c != '.'; }, '_');
  return name[0] == '_' ? "v" + name : name;
}

void DescribeAll(absl::Span<const Model::Argument> arguments, proto::StructuredValue& dict) {
  auto& fields = *dict.mutable_dict_value()->mutable_fields();
  for (const Model::Argument& argument : arguments) {
    proto::StructuredValue::TensorSpec& spec = *fields[argument.key].mutable_tensor_spec_value();
    spec.set_name(argument.name);
    *spec.mutable_shape() = ToProto(argument.shape);
    spec.set_dtype(static_cast<int>(argument.dtype));
  }
}

class ObjectGraphWriter {
 public:
  ObjectGraphs Write(const Model& model) && {
    const int root = AddObject(kPlainObject);
    const int signatures = Link(root, "signatures", AddObject("signature_map"));
    const int variables = Link(root, "variables", AddObject(kList));
    const int constants = Link(root, "_constants", AddObject(kList));
    const int first_weight = graphs_.saved.nodes_size();
    for (const Model::Weight& weight : model.weights) {
      const int list = weight.is_variable ? variables : constants;
      Link(list, absl::StrCat(node(list).children_size()), AddVariable(weight));
    }
    for (const Model::Signature& signature : model.signatures)
      Link(signatures, signature.name, AddFunction(signature, first_weight));

    first_module_ = graphs_.saved.nodes_size();
    for (int i = 0; i < std::ssize(model.weights); ++i) {
      for (const std::string& path : model.weights[i].paths) AddPath(path, first_weight + i);
    }
    for (int id = first_module_; id < graphs_.saved.nodes_size(); ++id) {
      if (std::ranges::all_of(node(id).children(), IsListIndex))
        node(id).mutable_user_object()->set_identifier(kList);
    }
    return std::move(graphs_);
  }

 private:
  Object& node(int id) { return *graphs_.saved.mutable_nodes(id); }

  // A node has the same id in both graphs.
  int AddNode() {
    graphs_.saved.add_nodes();
    graphs_.trackable.add_nodes();
    return graphs_.saved.nodes_size() - 1;
  }

  int Link(int parent, const std::string& name, int child) {
    proto::ObjectReference& reference = *node(parent).add_children();
    reference.set_node_id(child);
    reference.set_local_name(name);
    *graphs_.trackable.mutable_nodes(parent)->add_children() = reference;
    return children_[{parent, name}] = child;
  }

  int AddObject(const char* identifier) {
    const int id = AddNode();
    Object::UserObject& object = *node(id).mutable_user_object();
    object.set_identifier(identifier);
    object.mutable_version()->set_producer(1);
    object.mutable_version()->set_min_consumer(1);
    return id;
  }

  int AddVariable(const Model::Weight& weight) {
    const int id = AddNode();
    const TensorType& type = weight.value.type;
    Object::Variable& variable = *node(id).mutable_variable();
    variable.set_dtype(static_cast<int>(type.dtype));
    *variable.mutable_shape() = ToProto(PartialShape{true, type.shape});
    variable.set_trainable(weight.is_variable && IsFloat(type.dtype));
    variable.set_name(ToScopeName(weight.name));
    auto& value = *graphs_.trackable.mutable_nodes(id)->add_attributes();
    value.set_name("VARIABLE_VALUE");
    value.set_checkpoint_key(weight.checkpoint_key());
    return id;
  }

  int AddFunction(const Model::Signature& signature, int first_weight) {
    const int id = AddNode();
    Object::BareConcreteFunction& bare = *node(id).mutable_bare_concrete_function();
    bare.set_concrete_function_name(signature.serving_function);
    for (const Model::Argument& input : signature.inputs) bare.add_argument_keywords(input.name);
    // The order of several would be that of their names, which no caller would expect.
    bare.set_allowed_positional_arguments(signature.inputs.size() == 1 ? 1 : 0);

    auto& function = (*graphs_.saved.mutable_concrete_functions())[signature.serving_function];
    for (const int weight : signature.weights) function.add_bound_inputs(first_weight + weight);
    auto& arguments = *function.mutable_canonicalized_input_signature()->mutable_tuple_value();
    arguments.add_values()->mutable_tuple_value();  // no positional ones
    DescribeAll(signature.inputs, *arguments.add_values());
    DescribeAll(signature.outputs, *function.mutable_output_signature());
    return id;
  }

  // "blocks.0.weight" becomes blocks[0].weight, unless a part is taken or is private in Python.
  void AddPath(const std::string& path, int variable) {
    const std::vector<std::string> parts = absl::StrSplit(path, '.');
    const auto is_odd = [](const std::string& part) { return part.empty() || part[0] == '_'; };
    if (std::ranges::any_of(parts, is_odd)) return;
    int parent = 0;
    for (const std::string& part : parts) {
      const bool is_last = &part == &parts.back();
      const auto known = children_.find({parent, part});
      if (known == children_.end()) {
        parent = Link(parent, part, is_last ? variable : AddObject(kPlainObject));
      } else if (known->second >= first_module_) {
        parent = known->second;
      } else {
        return;
      }
    }
  }

  ObjectGraphs graphs_;
  std::map<std::pair<int, std::string>, int> children_;
  int first_module_ = 0;  // The nodes from here on only lead to variables.
};

}  // namespace

ObjectGraphs MakeObjectGraphs(const Model& model) { return ObjectGraphWriter().Write(model); }

}  // namespace keen::saved_model

// A node and its edges.
#include <algorithm>

#include "lib/c_api/graph/objects.h"
#include "lib/c_api/messages.h"
#include "lib/graph/binding.h"
#include "lib/graph/graph_def.h"

using namespace keen;
using namespace keen::c_api;
using graph::Node;
using graph::Port;

namespace {

// What `read` gives for the node, under its graph's lock.
template <typename Result, typename Reader>
Result Read(TF_Operation* oper, Result if_null, Reader read) {
  if (oper == nullptr) return if_null;
  const auto lock = Unwrap(oper)->graph->Lock();
  return read(*Unwrap(oper));
}

bool InRange(int index, size_t count) { return index >= 0 && index < count; }

// Returns the full count.
template <typename Item, typename Out, typename Converter>
int CopySome(const std::vector<Item>& items, Out* out, int capacity, Converter convert) {
  const int count = static_cast<int>(items.size());
  for (int i = 0; out != nullptr && i < std::min(count, capacity); ++i) out[i] = convert(items[i]);
  return count;
}

int CopyNodes(TF_Operation* oper, std::vector<const Node*> Node::* list, TF_Operation** out,
              int capacity) {
  return Read(oper, 0, [&](const Node& node) {
    return CopySome(node.*list, out, capacity, [](const Node* other) { return Wrap(other); });
  });
}

int CopyInputs(TF_Operation* oper, TF_Output* out, int capacity) {
  return Read(oper, 0, [&](const Node& node) {
    return CopySome(node.inputs, out, capacity, [](Port source) { return Wrap(source); });
  });
}

int ListLength(TF_Operation* oper, std::vector<ArgDef> OpDef::* side, const char* arg_name,
               TF_Status* status) {
  return Guard(status, -1, [&]() -> absl::StatusOr<int> {
    KEEN_REQUIRE_NON_NULL(oper);
    KEEN_REQUIRE_NON_NULL(arg_name);
    const Node& node = *Unwrap(oper);
    const auto lock = node.graph->Lock();
    if (!node.op) return node.graph->FindOp(node.def.op()).status();
    for (const ArgDef& argument : *node.op.*side) {
      const std::optional<int> length = graph::LengthOf(*node.op, argument, node.def.attr());
      if (argument.name == arg_name && length) return *length;
    }
    return InvalidArgument(node.op->name, ": has no argument \"", arg_name, "\"");
  });
}

}  // namespace

const char* TF_OperationName(TF_Operation* oper) {
  return oper == nullptr ? "" : Unwrap(oper)->name().c_str();
}

const char* TF_OperationOpType(TF_Operation* oper) {
  return oper == nullptr ? "" : Unwrap(oper)->def.op().c_str();
}

const char* TF_OperationDevice(TF_Operation* oper) {
  return Read(oper, "", [](const Node& node) { return node.def.device().c_str(); });
}

void TF_OperationToNodeDef(TF_Operation* oper, TF_Buffer* node_def, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(oper);
    return WriteMessage(graph::ToNodeDef(*Unwrap(oper)), node_def);
  });
}

int TF_OperationNumInputs(TF_Operation* oper) { return CopyInputs(oper, nullptr, 0); }

int TF_OperationNumOutputs(TF_Operation* oper) {
  return Read(oper, 0, [](const Node& node) { return static_cast<int>(node.outputs.size()); });
}

TF_DataType TF_OperationInputType(TF_Input input) {
  return TF_OperationOutputType(TF_OperationInput(input));
}

TF_DataType TF_OperationOutputType(TF_Output output) {
  return static_cast<TF_DataType>(Read(output.oper, DType::kInvalid, [&](const Node& node) {
    return InRange(output.index, node.outputs.size()) ? InfoOf(Unwrap(output)).dtype
                                                      : DType::kInvalid;
  }));
}

int TF_OperationInputListLength(TF_Operation* oper, const char* arg_name, TF_Status* status) {
  return ListLength(oper, &OpDef::inputs, arg_name, status);
}

int TF_OperationOutputListLength(TF_Operation* oper, const char* arg_name, TF_Status* status) {
  return ListLength(oper, &OpDef::outputs, arg_name, status);
}

TF_Output TF_OperationInput(TF_Input input) {
  constexpr Port kNone{nullptr, -1};
  return Wrap(Read(input.oper, kNone, [&](const Node& node) {
    return InRange(input.index, node.inputs.size()) ? node.inputs[input.index] : kNone;
  }));
}

void TF_OperationAllInputs(TF_Operation* oper, TF_Output* inputs, int max_inputs) {
  CopyInputs(oper, inputs, max_inputs);
}

int TF_OperationOutputNumConsumers(TF_Output output) {
  return TF_OperationOutputConsumers(output, nullptr, 0);
}

int TF_OperationOutputConsumers(TF_Output output, TF_Input* consumers, int max_consumers) {
  return Read(output.oper, 0, [&](const Node& node) {
    if (!InRange(output.index, node.outputs.size())) return 0;
    return CopySome(node.outputs[output.index].consumers, consumers, max_consumers,
                    [](Port input) { return TF_Input{Wrap(input.node), input.index}; });
  });
}

int TF_OperationNumControlInputs(TF_Operation* oper) {
  return CopyNodes(oper, &Node::control_inputs, nullptr, 0);
}

int TF_OperationGetControlInputs(TF_Operation* oper, TF_Operation** control_inputs,
                                 int max_control_inputs) {
  return CopyNodes(oper, &Node::control_inputs, control_inputs, max_control_inputs);
}

int TF_OperationNumControlOutputs(TF_Operation* oper) {
  return CopyNodes(oper, &Node::control_outputs, nullptr, 0);
}

int TF_OperationGetControlOutputs(TF_Operation* oper, TF_Operation** control_outputs,
                                  int max_control_outputs) {
  return CopyNodes(oper, &Node::control_outputs, control_outputs, max_control_outputs);
}

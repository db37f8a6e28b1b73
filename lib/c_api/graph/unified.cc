// The unified API. An abstract tensor is a handle, and a trace is a context with a tracer.
#include <atomic>

#include "keen/tracing.h"
#include "lib/c_api/attr_arguments.h"
#include "lib/c_api/graph/objects.h"
#include "lib/catalog/builtin_ops.h"
#include "lib/graph/capture/function_trace.h"

using namespace keen;
using namespace keen::c_api;

struct TF_ExecutionContext {
  Ref<Context> context;
  FunctionTrace* trace = nullptr;  // the context's tracer
};

struct TF_AbstractOp {
  Ref<Context> context;
  std::optional<Operation> operation;
  std::optional<std::string> name;
};

struct TF_AbstractFunction {
  TF_Function function;
  Registrations registrations;
};

struct TF_OutputList {
  std::vector<TFE_TensorHandle*> tensors;
  int expected_count = -1;
};

namespace {

constinit std::atomic<TracingEngine> engine = TracingEngine::kGraphDef;

TFE_TensorHandle* AsHandle(TF_AbstractTensor* tensor) {
  return reinterpret_cast<TFE_TensorHandle*>(tensor);
}

TF_AbstractTensor* AsAbstract(TFE_TensorHandle* handle) {
  return reinterpret_cast<TF_AbstractTensor*>(handle);
}

bool IsTraced(const Handle& handle) { return handle.As<TracedValue>() != nullptr; }

absl::Status OutOfOrder(absl::string_view problem) {
  return Error(absl::StatusCode::kFailedPrecondition, "the op's ", problem);
}

absl::Status CheckKind(const Context& context, HandleSpan tensors) {
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (IsTraced(*tensors[i]) == (context.tracer() != nullptr)) continue;
    return InvalidArgument("tensor ", i,
                           IsTraced(*tensors[i]) ? " is traced, but the context is eager"
                                                 : " is eager, but the context traces");
  }
  return absl::OkStatus();
}

// The inputs come flat, so the length of an op's one list is what the other arguments leave.
absl::Status AddInputs(Operation& operation, HandleSpan inputs) {
  const std::vector<ArgDef>& arguments = operation.op().inputs;
  const auto list = std::ranges::find_if(arguments, &ArgDef::is_list);
  const bool has_one_list = std::ranges::count_if(arguments, &ArgDef::is_list) == 1 &&
                            inputs.size() + 1 >= arguments.size();
  if (has_one_list) {
    const size_t start = list - arguments.begin();
    const size_t length = inputs.size() + 1 - arguments.size();
    for (const Ref<Handle>& input : inputs.first(start))
      KEEN_RETURN_IF_ERROR(operation.AddInput(input));
    KEEN_RETURN_IF_ERROR(operation.AddInputList(inputs.subspan(start, length)));
    inputs.remove_prefix(start + length);
  }
  for (const Ref<Handle>& input : inputs) KEEN_RETURN_IF_ERROR(operation.AddInput(input));
  return absl::OkStatus();
}

absl::StatusOr<TF_ExecutionContext*> StartTrace(Context* enclosing, const char* name) {
  KEEN_REQUIRE_NON_NULL(name);
  KEEN_ASSIGN_OR_RETURN(
      const Ref<Context> context,
      FunctionTrace::Start(BuiltinOps(), Ref<Context>::Share(enclosing), name, engine));
  return new TF_ExecutionContext{context, FunctionTrace::Of(*context)};
}

}  // namespace

TF_ExecutionContext* TF_NewEagerExecutionContext(TFE_ContextOptions* options, TF_Status* status) {
  auto context = Ref<Context>::Adopt(Unwrap(TFE_NewContext(options, status)));
  if (!context) return nullptr;
  return Guard<TF_ExecutionContext*>(status, nullptr,
                                     [&]() -> absl::StatusOr<TF_ExecutionContext*> {
                                       return new TF_ExecutionContext{std::move(context)};
                                     });
}

void TF_DeleteExecutionContext(TF_ExecutionContext* context) {
  if (context != nullptr && context->trace == nullptr)
    TFE_DeleteContext(Wrap(context->context.release()));
  delete context;
}

TFE_Context* KEEN_ExecutionContextGetContext(TF_ExecutionContext* context) {
  return context != nullptr ? Wrap(context->context.get()) : nullptr;
}

unsigned char KEEN_ContextIsTracing(TFE_Context* context) {
  return context != nullptr && Unwrap(context)->tracer() != nullptr;
}

TFE_Context* TF_ExecutionContextGetTFEContext(TF_ExecutionContext* context, TF_Status* status) {
  return Guard<TFE_Context*>(status, nullptr, [&]() -> absl::StatusOr<TFE_Context*> {
    KEEN_REQUIRE_NON_NULL(context);
    if (context->trace != nullptr)
      return InvalidArgument("the context traces; expected an eager one");
    return Wrap(context->context.get());
  });
}

void TF_SetTracingImplementation(const char* name, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(name);
    const absl::string_view text = name;
    if (text != "graphdef" && text != "mlir")
      return InvalidArgument("there is no tracing engine \"", text,
                             "\"; expected graphdef or mlir");
    engine = text == "mlir" ? TracingEngine::kMlir : TracingEngine::kGraphDef;
    return absl::OkStatus();
  });
}

TF_ExecutionContext* TF_CreateFunction(const char* name, TF_Status* status) {
  return Guard<TF_ExecutionContext*>(status, nullptr, [&] { return StartTrace(nullptr, name); });
}

TF_ExecutionContext* KEEN_CreateFunction(TFE_Context* context, const char* name,
                                         TF_Status* status) {
  return Guard<TF_ExecutionContext*>(status, nullptr,
                                     [&]() -> absl::StatusOr<TF_ExecutionContext*> {
                                       KEEN_REQUIRE_NON_NULL(context);
                                       return StartTrace(Unwrap(context), name);
                                     });
}

TF_AbstractTensor* TF_AddFunctionParameter(TF_ExecutionContext* context, TF_DataType dtype,
                                           TF_Shape shape, TF_Status* status) {
  return Guard<TF_AbstractTensor*>(status, nullptr, [&]() -> absl::StatusOr<TF_AbstractTensor*> {
    KEEN_REQUIRE_NON_NULL(context);
    if (context->trace == nullptr)
      return InvalidArgument("the context is eager; expected one that traces");
    KEEN_ASSIGN_OR_RETURN(PartialShape sizes, ReadShape(shape.dim_sizes, shape.num_dims));
    KEEN_ASSIGN_OR_RETURN(Ref<Handle> parameter,
                          context->trace->AddParameter(ToDType(dtype), std::move(sizes)));
    return AsAbstract(Wrap(parameter.release()));
  });
}

TF_AbstractFunction* TF_FinalizeFunction(TF_ExecutionContext* context, TF_OutputList* outputs,
                                         TF_Status* status) {
  return Guard<TF_AbstractFunction*>(
      status, nullptr, [&]() -> absl::StatusOr<TF_AbstractFunction*> {
        KEEN_REQUIRE_NON_NULL(context);
        if (context->trace == nullptr)
          return InvalidArgument("the context is eager; expected one that traces");
        const std::unique_ptr<TF_ExecutionContext> consumed(context);
        KEEN_REQUIRE_NON_NULL(outputs);
        KEEN_ASSIGN_OR_RETURN(
            const Handles results,
            ShareHandles("outputs", outputs->tensors.data(), TF_OutputListNumOutputs(outputs)));
        KEEN_ASSIGN_OR_RETURN(TracedFunction function, context->trace->Finish(results));
        const auto traced = std::make_shared<const TracedFunction>(std::move(function));
        return new TF_AbstractFunction{{traced->def, traced}, Registrations(traced)};
      });
}

void TF_DeleteAbstractFunction(TF_AbstractFunction* function) { delete function; }

TF_Function* KEEN_AbstractFunctionGetFunction(TF_AbstractFunction* function) {
  return function != nullptr ? &function->function : nullptr;
}

const char* KEEN_AbstractFunctionGetIR(TF_AbstractFunction* function, TF_Status* status) {
  return Guard<const char*>(status, nullptr, [&]() -> absl::StatusOr<const char*> {
    KEEN_REQUIRE_NON_NULL(function);
    const absl::StatusOr<std::string>& ir = function->function.traced->ir;
    KEEN_RETURN_IF_ERROR(ir.status());
    return ir->c_str();
  });
}

int KEEN_AbstractFunctionNumCaptures(TF_AbstractFunction* function) {
  return function != nullptr ? static_cast<int>(function->function.traced->captures.size()) : 0;
}

TFE_TensorHandle* KEEN_AbstractFunctionGetCapture(TF_AbstractFunction* function, int index) {
  if (index < 0 || index >= KEEN_AbstractFunctionNumCaptures(function)) return nullptr;
  return Wrap(function->function.traced->captures[index].value.get());
}

void KEEN_AbstractFunctionAddTo(TF_AbstractFunction* function, TFE_Context* context,
                                TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(function);
    KEEN_REQUIRE_NON_NULL(context);
    return function->registrations.AddTo(*Unwrap(context));
  });
}

void TF_ExecutionContextRegisterFunction(TF_ExecutionContext* context,
                                         TF_AbstractFunction* function, TF_Status* status) {
  TFE_ContextAddFunction(KEEN_ExecutionContextGetContext(context),
                         KEEN_AbstractFunctionGetFunction(function), status);
}

TF_AbstractTensor* TF_CreateAbstractTensorFromEagerTensor(TFE_TensorHandle* handle,
                                                          TF_Status* status) {
  Report(status, handle != nullptr ? absl::OkStatus() : InvalidArgument("handle is null"));
  return AsAbstract(handle);
}

void TF_DeleteAbstractTensor(TF_AbstractTensor* tensor) {
  TFE_DeleteTensorHandle(AsHandle(tensor));
}

TFE_TensorHandle* KEEN_AbstractTensorGetHandle(TF_AbstractTensor* tensor) {
  return AsHandle(tensor);
}

TFE_TensorHandle* TF_AbstractTensorGetEagerTensor(TF_AbstractTensor* tensor, TF_Status* status) {
  return Guard<TFE_TensorHandle*>(status, nullptr, [&]() -> absl::StatusOr<TFE_TensorHandle*> {
    KEEN_REQUIRE_NON_NULL(tensor);
    if (IsTraced(*Unwrap(AsHandle(tensor))))
      return InvalidArgument("the tensor is traced, not eager");
    return AsHandle(tensor);
  });
}

TF_OutputList* TF_NewOutputList() { return new (std::nothrow) TF_OutputList; }

void TF_DeleteOutputList(TF_OutputList* list) { delete list; }

void TF_OutputListSetNumOutputs(TF_OutputList* list, int num_outputs, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(list);
    if (num_outputs < 0 || num_outputs > kMaxArgumentCount)
      return InvalidArgument("num_outputs is ", num_outputs, "; expected 0 to ", kMaxArgumentCount);
    list->expected_count = num_outputs;
    list->tensors.assign(num_outputs, nullptr);
    return absl::OkStatus();
  });
}

void TF_OutputListPushBack(TF_OutputList* list, TF_AbstractTensor* tensor, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(list);
    KEEN_REQUIRE_NON_NULL(tensor);
    list->tensors.push_back(AsHandle(tensor));
    return absl::OkStatus();
  });
}

int TF_OutputListNumOutputs(TF_OutputList* list) {
  return list != nullptr ? static_cast<int>(list->tensors.size()) : 0;
}

TF_AbstractTensor* TF_OutputListGet(TF_OutputList* list, int index) {
  return index >= 0 && index < TF_OutputListNumOutputs(list) ? AsAbstract(list->tensors[index])
                                                             : nullptr;
}

TF_AbstractOp* TF_NewAbstractOp(TF_ExecutionContext* context) {
  return context != nullptr ? new (std::nothrow) TF_AbstractOp{context->context} : nullptr;
}

void TF_DeleteAbstractOp(TF_AbstractOp* op) { delete op; }

void TF_AbstractOpSetOpType(TF_AbstractOp* op, const char* op_type, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(op);
    KEEN_REQUIRE_NON_NULL(op_type);
    if (op->context->tracer() != nullptr && op->operation) return OutOfOrder("type is set already");
    KEEN_ASSIGN_OR_RETURN(OpRef definition, FindOp({op->context.get()}, op_type));
    op->operation.emplace(op->context, std::move(definition));
    return absl::OkStatus();
  });
}

void TF_AbstractOpSetOpName(TF_AbstractOp* op, const char* name, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(op);
    KEEN_REQUIRE_NON_NULL(name);
    if (op->context->tracer() == nullptr)
      return InvalidArgument("an eager op has no name, so it cannot be called \"", name, "\"");
    if (!op->operation) return OutOfOrder("type must be set before its name");
    if (op->name) return OutOfOrder("name is set already");
    op->name = name;
    return absl::OkStatus();
  });
}

void TF_AbstractOpSetAttrType(TF_AbstractOp* op, const char* attr_name, TF_DataType value,
                              TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(op);
    KEEN_REQUIRE_NON_NULL(attr_name);
    if (!op->operation) return OutOfOrder("type must be set before its attributes");
    op->operation->SetAttr(attr_name, ToDType(value));
    return absl::OkStatus();
  });
}

void TF_ExecuteOperation(TF_AbstractOp* op, int num_inputs, TF_AbstractTensor* const* inputs,
                         TF_OutputList* outputs, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(op);
    KEEN_REQUIRE_NON_NULL(outputs);
    GraphTracer* tracer = GraphTracer::Of(*op->context);
    if (!op->operation) return OutOfOrder("type is not set");
    KEEN_ASSIGN_OR_RETURN(
        const Handles handles,
        ShareHandles("inputs", reinterpret_cast<TFE_TensorHandle* const*>(inputs), num_inputs));
    KEEN_RETURN_IF_ERROR(WithContext(op->operation->op().name, CheckKind(*op->context, handles)));
    if (tracer != nullptr && !op->name) return OutOfOrder("name is not set");
    if (tracer == nullptr && outputs->expected_count < 0)
      return InvalidArgument("an eager op needs TF_OutputListSetNumOutputs first");

    KEEN_RETURN_IF_ERROR(AddInputs(*op->operation, handles));
    if (tracer != nullptr) tracer->NameNext(*op->name);
    Handles results;
    const absl::Status executed = op->operation->Execute(
        tracer != nullptr ? kMaxArgumentCount : outputs->expected_count, results);
    if (tracer != nullptr) tracer->NameNext("");  // a failed call may not have taken the name
    KEEN_RETURN_IF_ERROR(executed);
    outputs->tensors.resize(results.size());
    for (size_t i = 0; i < results.size(); ++i) outputs->tensors[i] = Wrap(results[i].release());
    return absl::OkStatus();
  });
}

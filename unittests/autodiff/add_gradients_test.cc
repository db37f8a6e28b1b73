#include <cstring>

#include "unittests/autodiff/testing.h"

namespace keen {
namespace {

class AddGradients : public testing::Test {
 protected:
  TF_Output Node(const char* type, const char* name, const std::vector<TF_Output>& inputs = {}) {
    TF_OperationDescription* node = TF_NewOperation(graph.get(), type, name);
    for (TF_Output input : inputs) TF_AddInput(node, input);
    if (inputs.empty()) TF_SetAttrType(node, "dtype", TF_FLOAT);
    return {Checked(TF_FinishOperation, node), 0};
  }

  std::vector<TF_Output> Gradients(TF_Output y, std::vector<TF_Output> sources,
                                   TF_Output* seed = nullptr, const char* prefix = nullptr) {
    std::vector<TF_Output> gradients(sources.size());
    Checked([&](TF_Status* status) {
      TF_AddGradientsWithPrefix(graph.get(), prefix, &y, 1, sources.data(), std::ssize(sources),
                                seed, status, gradients.data());
    });
    return gradients;
  }

  // The value of `fetch` where x is 2.
  float Evaluate(TF_Output fetch) {
    const std::shared_ptr<TF_SessionOptions> options(TF_NewSessionOptions(),
                                                     TF_DeleteSessionOptions);
    TF_Session* session = Checked(TF_NewSession, graph.get(), options.get());
    TF_Tensor* in = Checked(TFE_TensorHandleResolve, Tensor(2.0F).handle());
    TF_Tensor* out = nullptr;
    Checked(TF_SessionRun, session, nullptr, &x, &in, 1, &fetch, &out, 1, nullptr, 0, nullptr);
    const float value = *static_cast<float*>(TF_TensorData(out));
    TF_DeleteTensor(out);
    TF_DeleteTensor(in);
    Checked(TF_DeleteSession, session);
    return value;
  }

  void AddFunction(const Function& function, const Function* gradient = nullptr) {
    const auto get = [](const Function* which) {
      return std::shared_ptr<TF_Function>(
          which ? Checked(TFE_ContextGetFunction, CurrentContext(), which->name().c_str())
                : nullptr,
          TF_DeleteFunction);
    };
    Checked(TF_GraphCopyFunction, graph.get(), get(&function).get(), get(gradient).get());
  }

  int NodeCount() {
    int count = 0;
    for (size_t position = 0; TF_GraphNextOperation(graph.get(), &position) != nullptr;) ++count;
    return count;
  }

  const std::shared_ptr<TF_Graph> graph{TF_NewGraph(), TF_DeleteGraph};
  TF_Output x = Node("Placeholder", "x");
  TF_Output square = Node("Square", "square", {x});
  TF_Output cube = Node("Mul", "cube", {square, x});
};

TEST_F(AddGradients, ReachesInnerValuesAndItself) {
  const auto first = Gradients(cube, {x, square});
  EXPECT_EQ(Evaluate(first[0]), 12);
  EXPECT_EQ(Evaluate(first[1]), 2);
  const TF_Output second = Gradients(first[0], {x}, &square)[0];
  EXPECT_EQ(Evaluate(second), 48);
  EXPECT_THAT(TF_OperationName(first[0].oper), testing::StartsWith("gradients/"));
  EXPECT_THAT(TF_OperationName(second.oper), testing::StartsWith("gradients_1/"));
}

TEST_F(AddGradients, PrefixMustBeNew) {
  EXPECT_THAT(TF_OperationName(Gradients(cube, {x}, nullptr, "d")[0].oper),
              testing::StartsWith("d/"));
  for (const char* prefix : {"d", "cube"})
    EXPECT_THAT([&] { Gradients(cube, {x}, nullptr, prefix); }, Fails(TF_INVALID_ARGUMENT, prefix));
}

TEST_F(AddGradients, StoppedSourceHasNoOperation) {
  EXPECT_EQ(Gradients(Node("StopGradient", "stop", {x}), {x})[0].oper, nullptr);
}

TEST_F(AddGradients, FailureAddsNothing) {
  const TF_Output other = Node("Placeholder", "other");
  const TF_Output shuffled = Node("RandomShuffle", "shuffled", {x});
  const int count = NodeCount();
  EXPECT_THAT([&] { Gradients(cube, {x, other}); }, Fails(TF_INVALID_ARGUMENT, "other"));
  EXPECT_THAT([&] { Gradients(shuffled, {x}); }, Fails(TF_NOT_FOUND, "RandomShuffle"));
  EXPECT_THAT([&] { Gradients(cube, {{x.oper, 1}}); }, Fails(TF_OUT_OF_RANGE));
  EXPECT_THAT([&] { Gradients({nullptr, 0}, {x}); }, Fails(TF_INVALID_ARGUMENT));
  EXPECT_EQ(NodeCount(), count);
}

TEST_F(AddGradients, FunctionHasItsOwnGradientOrThatOfItsBody) {
  const Parameter scalar{TF_FLOAT, {}};
  const auto body = [](const Tensors& in) { return Tensors{Square(in[0])}; };
  const Function gradient("Odd", {scalar, scalar},
                          [](const Tensors& in) { return Tensors{100 * in[1]}; });
  AddFunction(Function("Natural", {scalar}, body));
  AddFunction(Function("Overridden", {scalar}, body), &gradient);
  EXPECT_EQ(Evaluate(Gradients(Node("Natural", "natural", {square}), {x})[0]), 32);
  EXPECT_EQ(Evaluate(Gradients(Node("Overridden", "overridden", {square}), {x})[0]), 400);
}

TEST_F(AddGradients, RefusesANodeWhoseAttributesNoLongerGiveItsOutputs) {
  const TF_Output vector = Node("Placeholder", "vector");
  TF_OperationDescription* description = TF_NewOperation(graph.get(), "Unpack", "parts");
  TF_AddInput(description, vector);
  TF_SetAttrInt(description, "num", 3);
  TF_Operation* parts = Checked(TF_FinishOperation, description);
  TF_Buffer two{"\x18\2", 2, nullptr};  // an AttrValue
  Checked(TF_SetAttr, graph.get(), parts, "num", &two);
  EXPECT_THAT([&] { Gradients({parts, 0}, {vector}); }, Fails(TF_INVALID_ARGUMENT, "3 outputs"));
}

}  // namespace
}  // namespace keen

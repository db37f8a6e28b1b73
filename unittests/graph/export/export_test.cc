// Exported models, loaded again. If KEEN_TEST_EXPORTS names a folder, each test leaves its model
// there, for tools/dev/compare_saved_model.py.
#include <cstdlib>

#include "keen/nn.hpp"
#include "lib/formats/protos/object_graph.pb.h"
#include "lib/formats/protos/saved_model.pb.h"
#include "unittests/autodiff/testing.h"
#include "unittests/common/files.h"

namespace keen {
namespace {

using testing::FloatNear;
using testing::Key;
using testing::Pointwise;
using Body = std::function<Tensor(const Tensor&)>;
namespace fs = std::filesystem;

TensorSpec Vector(const std::string& name = "x") { return {name, TF_FLOAT, {-1}}; }

Tensor Negate(const Tensor& x) { return -x; }

class Export : public testing::Test {
 protected:
  // The export gives what `body` gives, at two batch sizes.
  void ExpectSame(const TensorSpec& input, const Body& body, const NamedVariables& variables = {}) {
    ExportSavedModel(folder, input, "y", body, variables);
    const SavedModel model(folder);
    for (const int64_t batch : {1, 3}) {
      Shape shape = input.shape;
      std::ranges::replace(shape, -1, batch + 1);
      shape[0] = batch;
      const Tensor x = Cast(RandomUniform(shape) * 8, input.dtype);
      const Tensor y = model({{input.name, x}}).at("y");
      const Tensor expected = body(x);
      EXPECT_EQ(y.shape(), expected.shape());
      EXPECT_THAT(y.values(), Pointwise(FloatNear(1e-4), expected.values()));
    }
  }

  proto::MetaGraphDef MetaGraph() const {
    proto::SavedModel model;
    EXPECT_TRUE(model.ParseFromString(test::ReadBytes(folder + "/saved_model.pb")));
    return model.meta_graphs(0);
  }

  NamedTensors Checkpoint() const { return Restore(folder + "/variables/variables"); }

  const test::ScratchFolder scratch;
  const char* const kept = std::getenv("KEEN_TEST_EXPORTS");
  const std::string folder = (kept != nullptr ? kept : scratch.path) + "/" +
                             testing::UnitTest::GetInstance()->current_test_info()->name();
};

TEST_F(Export, HasWhatTensorFlowNeeds) {
  const nn::Sequential mlp{nn::Linear(4, 8), Relu, nn::Linear(8, 2, false)};
  ExpectSame({"x", TF_FLOAT, {-1, 4}}, mlp, mlp.Variables());
  const proto::MetaGraphDef graph = MetaGraph();
  EXPECT_THAT(graph.meta_info_def().tags(), ElementsAre("serve"));
  EXPECT_EQ(graph.saver_def().filename_tensor_name(), "saver_filename:0");
  const proto::SignatureDef& signature = graph.signature_def().at("serving_default");
  EXPECT_EQ(signature.inputs().at("x").name(), "serving_default_x:0");
  const auto& sizes = signature.outputs().at("y").tensor_shape().dim();
  EXPECT_THAT((Shape{sizes[0].size(), sizes[1].size()}), ElementsAre(-1, 2));
  EXPECT_THAT(Checkpoint(), ElementsAre(Key("0.bias/.ATTRIBUTES/VARIABLE_VALUE"),
                                        Key("0.weight/.ATTRIBUTES/VARIABLE_VALUE"),
                                        Key("2.weight/.ATTRIBUTES/VARIABLE_VALUE"),
                                        Key("_CHECKPOINTABLE_OBJECT_GRAPH")));

  proto::MetaGraphDefForPython python;
  ASSERT_TRUE(python.ParseFromString(graph.unknown_fields()));
  const proto::SavedObjectGraph& objects = python.object_graph_def();
  const auto at = [&](const std::vector<std::string>& path) {
    int id = 0;
    for (const std::string& name : path) {
      const auto& children = objects.nodes(id).children();
      const auto child = std::ranges::find(children, name, &proto::ObjectReference::local_name);
      id = child != children.end() ? child->node_id() : throw std::out_of_range(name);
    }
    return id;
  };
  const auto& bare = objects.nodes(at({"signatures", "serving_default"})).bare_concrete_function();
  EXPECT_THAT(objects.concrete_functions().at(bare.concrete_function_name()).bound_inputs(),
              ElementsAre(at({"0", "weight"}), at({"0", "bias"}), at({"2", "weight"})));
  EXPECT_EQ(at({"variables", "0"}), at({"0", "bias"}));
}

TEST_F(Export, Transformer) {
  const nn::Embedding embedding(8, 16);
  const nn::LayerNorm layer_norm(16);
  const nn::RMSNorm rms_norm(16);
  nn::MultiheadAttention attention(
      16, 4, {.kv_heads = 2, .is_causal = true, .dropout = 0.5, .rotary = nn::Rotary(4)});
  attention.SetTraining(false);
  ExpectSame({"ids", TF_INT32, {-1, -1}}, [&](const Tensor& ids) {
    const Tensor x = embedding(ids);
    return embedding.Multiply(Gelu(rms_norm(x + attention(layer_norm(x)))));
  });
}

TEST_F(Export, ConvolutionsAndLstm) {
  nn::Sequential features{nn::Conv2d(2, 4, 3, {.padding = 1}), nn::BatchNorm(4), Relu,
                          nn::Conv2d(4, 4, 3, {.stride = 2, .groups = 2}), nn::Dropout(0.5)};
  features(RandomNormal({2, 7, 7, 2}));
  features.SetTraining(false);
  const nn::LSTM lstm(12, 5);
  ExpectSame(
      {"image", TF_FLOAT, {-1, 7, 7, 2}},
      [&](const Tensor& image) { return lstm(Flatten(features(image), 2, 3)).outputs; },
      features.Variables());
}

TEST_F(Export, SeesModulesInEvaluationMode) {
  const nn::Dropout dropout(1);
  ExportSavedModel(folder, {"x", TF_FLOAT, {-1}}, "y", dropout);
  EXPECT_THAT(SavedModel(folder)({{"x", Floats({1, 2})}}).at("y").values(), ElementsAre(1, 2));
  EXPECT_TRUE(dropout.is_training());
}

TEST_F(Export, NarrowVariablesAndLargeTensors) {
  const Variable brain(Cast(Floats({1.5}), TF_BFLOAT16));
  const Variable half(Cast(Floats({2.5}), TF_HALF));
  const Variable bytes(Cast(Floats({-3}), TF_INT8));
  const Tensor table = RandomUniform({2000});
  ExpectSame({"ids", TF_INT32, {-1}}, [&](const Tensor& ids) {
    const Tensor scale = Cast(brain, TF_FLOAT) * Cast(half, TF_FLOAT) * Cast(bytes, TF_FLOAT);
    return Gather(table, ids) * scale;
  });
  EXPECT_EQ(Checkpoint().at("constant_3/.ATTRIBUTES/VARIABLE_VALUE").values(), table.values());
  EXPECT_LT(fs::file_size(folder + "/saved_model.pb"), 8000);
}

TEST_F(Export, Strings) {
  const Variable suffix(StringTensor({}, {"!!"}));
  ExportSavedModel(folder, {"text", TF_STRING, {-1}}, "longer",
                   [&](const Tensor& text) { return Op("Add", {text, suffix}).Result(); });
  const Tensor longer = SavedModel(folder)({{"text", StringTensor({2}, {"", "abc"})}}).at("longer");
  EXPECT_THAT(Op("StringLength", {longer}).Result().values<int>(), ElementsAre(2, 5));
}

TEST_F(Export, ControlFlowWithCaptures) {
  const Variable w(Tensor(1.5F));
  const Variable turns(Tensor(3));
  const std::vector<Parameter> one = {{TF_FLOAT, {-1}}};
  const Function scale("a name: odd", one, [&](const Tensors& x) { return Tensors{x[0] * w}; });
  ExpectSame(Vector(), [&](const Tensor& x) {
    const Function shift(one, [&](const Tensors& y) { return Tensors{y[0] - x}; });
    const std::vector<Parameter> state = {{TF_INT32, {}}, {TF_FLOAT, {-1}}};
    const Function goes_on(state, [&](const Tensors& s) { return Tensors{s[0] < turns}; });
    const Function step(state, [&](const Tensors& s) {
      return Tensors{s[0] + 1, Op("If", {s[0] == 1})
                                   .InputList({s[1]})
                                   .Types("Tout", {TF_FLOAT})
                                   .Function("then_branch", shift.name())
                                   .Function("else_branch", scale.name())
                                   .Result()};
    });
    return Op("While")
        .InputList({Tensor(0), scale({x})[0]})
        .Function("cond", goes_on.name())
        .Function("body", step.name())
        .Results(2)[1];
  });
}

TEST_F(Export, SignaturesShareState) {
  const Variable total(Tensor(100.0F));
  const auto add = [&](const Tensors& x) {
    const Tensor before = total;
    total += Sum(x[0]);
    return Tensors{before};
  };
  const auto read = [&](const Tensors&) { return Tensors{total}; };
  ExportSavedModel(folder, {{"add", {Vector()}, {"before"}, add}, {"read", {}, {"total"}, read}},
                   {{"total", total}, {"tied", total}});
  const SavedModel model(folder);
  EXPECT_EQ(model({{"x", Floats({1, 2})}}, "add").at("before").item(), 100);
  EXPECT_EQ(model({}, "read").at("total").item(), 103);
  EXPECT_EQ(total.Read().item(), 100);
  EXPECT_EQ(Checkpoint().size(), 2);
}

TEST_F(Export, OddNames) {
  const auto body = [](const Tensors& x) { return Tensors{x[0] - x[1] * x[2] + x[3], x[1], x[1]}; };
  NamedVariables variables;
  for (const char* name : {"a", "a.b", "a:0/ ^", "signatures", "variables.0", "x.0",
                           "x.99999999999", "__class__", "..", "größe"})
    variables.emplace(name, Tensor(1.0F));
  ExportSavedModel(folder + "/",
                   {{"a b:0",
                     {Vector("z z"), Vector("in"), Vector("größe"), Vector("Z")},
                     {"z", "a/b:1", "A"},
                     body}},
                   variables);
  const NamedTensors y = SavedModel(folder)(
      {{"z z", Floats({1})}, {"in", Floats({2})}, {"größe", Floats({3})}, {"Z", Floats({40})}},
      "a b:0");
  EXPECT_EQ(y.at("z").item(), 35);
  EXPECT_EQ(y.at("a/b:1").item(), 2);
  EXPECT_EQ(Checkpoint().size(), variables.size() + 1);
}

TEST_F(Export, LosesShardingAndDevices) {
  SetCpuDevices(2);
  const Mesh mesh({{"model", 2}});
  const Variable w(RandomNormal({4, 6}));
  mesh.ShardVariable(w, {"", "model"});
  ExpectSame({"x", TF_FLOAT, {-1, 4}}, [&](const Tensor& x) {
    mesh.ShardVariable(w, {"", "model"});
    return mesh.Shard(MatMul(Op("Neg", {x}).On("/device:CPU:0").Result(), w), {"", "model"});
  });
  const proto::MetaGraphDef graph = MetaGraph();
  for (const proto::FunctionDef& function : graph.graph_def().library().function()) {
    for (const proto::NodeDef& node : function.node_def()) {
      EXPECT_NE(node.op()[0], '_');
      EXPECT_EQ(node.device(), "");
    }
  }
}

TEST_F(Export, DropsGradientsOrRefusesThem) {
  const auto slope = [](const Tensor& x) {
    Tape tape({x});
    return tape.Gradient(Sin(x), x);
  };
  EXPECT_THAT([&] { ExportSavedModel(folder, Vector(), "y", slope); },
              Fails(TF_UNIMPLEMENTED, "_GradientOfSin"));
  ExpectSame(Vector(), [&](const Tensor& x) {
    slope(x);
    return -x;
  });
}

TEST_F(Export, ReplacesOnlyAnEarlierExport) {
  const std::string path = scratch.path + "/model";
  const auto write = [&](const Body& body) { ExportSavedModel(path, Vector(), "y", body); };
  const auto run = [&] { return SavedModel(path)({{"x", Floats({3})}}).at("y").item(); };
  test::WriteBytes(path, "a file");
  EXPECT_THAT([&] { write(Negate); }, Fails(TF_FAILED_PRECONDITION, "is not a folder"));
  fs::remove(path);
  fs::create_directories(path + "/variables");
  test::WriteBytes(path + "/variables/variables.index", "a checkpoint");
  EXPECT_THAT([&] { write(Negate); }, Fails(TF_FAILED_PRECONDITION, "no saved_model.pb"));
  fs::remove_all(path + "/variables");
  write(Negate);
  fs::create_directory_symlink(path, scratch.path + "/link");
  ExportSavedModel(scratch.path + "/link/", Vector(), "y", [](const Tensor& x) { return x * x; });
  fs::remove(scratch.path + "/link");
  EXPECT_EQ(run(), 9);
  test::WriteBytes(path + "/notes.txt", "mine");
  EXPECT_THAT([&] { write(Negate); }, Fails(TF_FAILED_PRECONDITION, "holds notes.txt"));
  EXPECT_EQ(run(), 9);
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path), {}), 1);
}

TEST_F(Export, MistakesAreNamed) {
  const auto expect = [&](const std::vector<Signature>& signatures, const std::string& text) {
    EXPECT_THAT([&] { ExportSavedModel(folder, signatures); }, Fails(TF_INVALID_ARGUMENT, text));
  };
  const auto same = [](const Tensors& x) { return x; };
  expect({}, "no signatures");
  expect({{"s", {Vector()}, {"y", "z"}, same}}, "has 2 output names; expected 1");
  expect({{"s", {Vector(), Vector()}, {"y", "z"}, same}}, "two inputs are called \"x\"");
  expect({{"s", {Vector()}, {"\xff"}, same}}, "not UTF-8");
  expect({{"s", {}, {}, same}}, "no output");
  expect({{"s", {{"x", TF_RESOURCE, {}}}, {"y"}, same}}, "expected a tensor");
  expect({{"s", {Vector()}, {"y"}, same}, {"s", {Vector()}, {"y"}, same}}, "two signatures");
  const NamedVariables unset = {{"w", Variable::Uninitialized({2}, TF_FLOAT)}};
  EXPECT_THAT([&] { ExportSavedModel(folder, Vector(), "y", Negate, unset); },
              Fails(TF_FAILED_PRECONDITION, "variable \"w\""));
  EXPECT_THAT([&] { SavedModel{folder}; }, Fails(TF_NOT_FOUND, "saved_model.pb"));

  ExportSavedModel(folder, {"x", TF_FLOAT, {-1, 2}}, "y", Negate);
  const SavedModel model(folder);
  EXPECT_THAT([&] { model({}, "other"); }, Fails(TF_NOT_FOUND, "it has {serving_default}"));
  EXPECT_THAT([&] { model({{"y", Floats({1})}}); }, Fails(TF_INVALID_ARGUMENT, "expected {x}"));
  EXPECT_THAT([&] { model({{"x", Floats({1})}}); }, Fails(TF_INVALID_ARGUMENT, "f32[?,2]"));
  EXPECT_THAT([&] { model({{"x", Tensor()}}); }, Fails(TF_INVALID_ARGUMENT, "null"));
}

TEST_F(Export, NullArgumentsGiveAStatus) {
  const auto traced = detail::Trace("f", {{TF_FLOAT, {}}}, [](const Tensors& x) { return x; });
  const char* const name = "x";
  const char* const none = nullptr;
  for (const KEEN_Signature& signature :
       std::vector<KEEN_Signature>{{nullptr, traced.function.get(), &name, 1, &name, 1},
                                   {"s", nullptr, &name, 1, &name, 1},
                                   {"s", traced.function.get(), nullptr, 1, &name, 1},
                                   {"s", traced.function.get(), &name, 1, &none, 1}}) {
    const auto write = [&] {
      Checked(KEEN_ExportSavedModel, CurrentContext(), folder.c_str(), &signature, 1, nullptr,
              nullptr, 0);
    };
    EXPECT_THAT(write, Fails(TF_INVALID_ARGUMENT, "is null"));
  }
  EXPECT_THAT([] { Checked(KEEN_LoadSavedModel, nullptr); }, Fails(TF_INVALID_ARGUMENT, "is null"));
  EXPECT_THAT([] { Checked(KEEN_SavedModelNumOutputs, nullptr, "s"); },
              Fails(TF_INVALID_ARGUMENT, "is null"));
}

TEST_F(Export, LoaderRunsAModelFromTensorFlow) {
  const SavedModel model(KEEN_TEST_MODELS "/recurrent");
  const Tensor y = model({{"tokens", Tensor({1, 5}, {3, 1, 4, 1, 5})}}).at("output_0");
  EXPECT_THAT(y.values(), Pointwise(FloatNear(1e-4), {0.4063, 0.4742}));
}

}  // namespace
}  // namespace keen

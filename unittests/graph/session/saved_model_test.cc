#include <map>

#include "lib/formats/protos/saved_model.pb.h"
#include "unittests/common/files.h"
#include "unittests/graph/functions/support.h"
#include "unittests/host_ops/strings.h"

namespace keen::test {
namespace {

using Named = std::map<std::string, proto::TensorProto>;

// As test/models/export.py has recorded it.
struct Call {
  Named feeds;
  Named answers;
};

std::vector<Call> CallsOf(const std::string& model) {
  proto::NameAttrList recorded;
  EXPECT_TRUE(recorded.ParseFromString(ReadBytes(KEEN_MODELS + model + "/calls.pb")));
  std::vector<Call> calls;
  for (const auto& [key, value] : recorded.attr()) {
    const size_t number = std::stoul(key);
    calls.resize(std::max(calls.size(), number + 1));
    const size_t side = key.find('/') + 1;
    (key[side] == 'i' ? calls[number].feeds
                      : calls[number].answers)[key.substr(key.find('/', side) + 1)] =
        value.tensor();
  }
  EXPECT_GE(calls.size(), 2);
  return calls;
}

Tensor Decode(const proto::TensorProto& message) {
  proto::AttrValue attr;
  *attr.mutable_tensor() = message;
  const std::string bytes = attr.SerializeAsString();
  const Context context;
  Op op(context, "Const");
  TFE_OpSetAttrValueProto(op, "value", bytes.data(), bytes.size(), ExpectOk());
  return op.Type("dtype", static_cast<TF_DataType>(message.dtype())).Run().Resolve();
}

void ExpectSame(const Tensor& actual, const Tensor& expected) {
  ASSERT_EQ(TF_TensorType(actual), TF_TensorType(expected));
  ASSERT_EQ(Handle(actual).dims(), Handle(expected).dims());
  if (TF_TensorType(expected) == TF_FLOAT) {
    EXPECT_THAT(actual.values(), testing::Pointwise(testing::FloatNear(2e-5), expected.values()));
  } else if (TF_TensorType(expected) == TF_STRING) {
    EXPECT_EQ(TextsOf(Handle(actual)), TextsOf(Handle(expected)));
  } else {
    EXPECT_EQ(std::string(actual.data<char>(), TF_TensorByteSize(actual)),
              std::string(expected.data<char>(), TF_TensorByteSize(expected)));
  }
}

struct Model {
  Model() = default;
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  ~Model() { TF_DeleteSession(session, Status()); }

  Status Load(const std::string& folder, const char* tag = "serve",
              TF_Buffer* meta_graph = nullptr) {
    const Owned<TF_SessionOptions, TF_DeleteSessionOptions> options(TF_NewSessionOptions());
    Status status;
    session = TF_LoadSessionFromSavedModel(options, nullptr, folder.c_str(), &tag, 1, graph,
                                           meta_graph, status);
    EXPECT_EQ(session != nullptr, status.code() == TF_OK);
    return status;
  }

  TF_Output Find(const std::string& name) const {
    const size_t colon = name.rfind(':');
    return {TF_GraphOperationByName(graph, name.substr(0, colon).c_str()),
            std::stoi(name.substr(colon + 1))};
  }

  void Check(const Call& call) const {
    std::vector<TF_Output> inputs;
    std::vector<TF_Output> outputs;
    std::vector<Tensor> feeds;
    for (const auto& [name, value] : call.feeds) {
      inputs.push_back(Find(name));
      feeds.push_back(Decode(value));
    }
    outputs.reserve(call.answers.size());
    for (const auto& [name, value] : call.answers) outputs.push_back(Find(name));
    const std::vector<TF_Tensor*> values(feeds.begin(), feeds.end());
    std::vector<TF_Tensor*> fetched(outputs.size());
    const Status status;
    TF_SessionRun(session, nullptr, inputs.data(), values.data(), inputs.size(), outputs.data(),
                  fetched.data(), outputs.size(), nullptr, 0, nullptr, status);
    ASSERT_THAT(status, IsOk());
    for (auto result = fetched.begin(); const auto& [name, value] : call.answers) {
      SCOPED_TRACE(name);
      ExpectSame(Tensor(*result++), Decode(value));
    }
  }

  const Owned<TF_Graph, TF_DeleteGraph> graph{TF_NewGraph()};
  TF_Session* session = nullptr;
};

class Exported : public testing::TestWithParam<std::tuple<std::string, std::string>> {};
INSTANTIATE_TEST_SUITE_P(
    , Exported,
    testing::Combine(testing::Values("recurrent", "encoder_decoder", "several_inputs", "text",
                                     "tabular", "stateful", "reference_variables", "text_form"),
                     testing::Values("never", "always")),
    [](const auto& test) { return std::get<0>(test.param) + "_" + std::get<1>(test.param); });

// The second session starts from the checkpoint again.
TEST_P(Exported, GivesTensorFlowsAnswers) {
  const auto& [name, jit] = GetParam();
  const ScopedOption tier("KEEN_JIT", jit.c_str());
  for (int session = 0; session < 2; ++session) {
    Model model;
    ASSERT_THAT(model.Load(KEEN_MODELS + name), IsOk());
    for (const Call& call : CallsOf(name)) model.Check(call);
  }
}

TEST(SavedModel, ServesManyThreads) {
  for (const std::string name : {"encoder_decoder", "tabular"}) {
    Model model;
    ASSERT_THAT(model.Load(KEEN_MODELS + name), IsOk());
    const std::vector<Call> calls = CallsOf(name);
    InThreads(6, [&](int thread) {
      for (int round = 0; round < 12; ++round) model.Check(calls[(thread + round) % calls.size()]);
    });
  }
}

TEST(SavedModel, GivesItsMetaGraphWhole) {
  const Buffer buffer;
  ASSERT_THAT(Model().Load(KEEN_MODELS "tabular", "serve", buffer), IsOk());
  proto::MetaGraphDef meta_graph;
  ASSERT_TRUE(meta_graph.ParseFromString(buffer.bytes()));
  EXPECT_TRUE(meta_graph.signature_def().at("serving_default").inputs().contains("city"));
  EXPECT_GT(meta_graph.graph_def().node_size(), 0);
  // A field that Keen does not declare: the graph of objects.
  EXPECT_THAT(meta_graph.SerializeAsString(), HasSubstr("signature_map"));
}

TEST(SavedModel, NamesTheTagsThatThereAre) {
  EXPECT_THAT(Model().Load(KEEN_MODELS "tabular", "train"), Fails(TF_NOT_FOUND, "it has {serve}"));
  EXPECT_THAT(Model().Load(KEEN_MODELS "none"), Fails(TF_NOT_FOUND, "none/saved_model.pb"));
}

TEST(SavedModel, DamageIsAStatusAndLeavesTheGraphUsable) {
  Model model;
  for (const char* file : {"/saved_model.pb", "/variables/variables.index",
                           "/variables/variables.data-00000-of-00001"}) {
    const ScratchFolder copy;
    fs::copy(KEEN_MODELS "several_inputs", copy.path, fs::copy_options::recursive);
    fs::resize_file(copy.path + file, fs::file_size(copy.path + file) / 2);
    EXPECT_THAT(model.Load(copy.path), HasCode(TF_DATA_LOSS)) << file;
  }
  ASSERT_THAT(model.Load(KEEN_MODELS "several_inputs"), IsOk());
  model.Check(CallsOf("several_inputs")[0]);
}

TEST(SavedModel, ATableThatCannotBeFilledFailsOnlyItsRuns) {
  for (const bool lacks_op : {false, true}) {
    const ScratchFolder copy;
    fs::copy(KEEN_MODELS "text_form", copy.path, fs::copy_options::recursive);
    std::string text = ReadBytes(copy.path + "/saved_model.pbtxt");
    if (lacks_op) {
      text.insert(text.rfind("op: \"InitializeTableFromTextFileV2") + 5, "Custom");
      WriteBytes(copy.path + "/saved_model.pbtxt", text);
    } else {
      fs::remove(copy.path + "/assets/spare");
    }
    Model model;
    ASSERT_THAT(model.Load(copy.path), IsOk());
    model.Check(CallsOf("text_form")[0]);

    const TF_Output input = model.Find("words:0");
    const TF_Output output = model.Find("spare:0");
    const Tensor words = Strings({"cat"}).Resolve();
    TF_Tensor* const fed = words;
    TF_Tensor* fetched = nullptr;
    const Status status;
    TF_SessionRun(model.session, nullptr, &input, &fed, 1, &output, &fetched, 1, nullptr, 0,
                  nullptr, status);
    EXPECT_THAT(status, Fails(TF_NOT_FOUND, lacks_op ? "CustomInitializeTable" : "assets/spare"));
  }
}

}  // namespace
}  // namespace keen::test

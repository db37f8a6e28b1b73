#include "lib/formats/protos/run_metadata.pb.h"
#include "unittests/c_api/graph/support.h"

namespace keen::test {
namespace {

int64_t MicrosSince1970() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
}

TEST(StepStats, TimeEachNodeThatHasRun) {
  const Graph graph;
  const TF_Output x = graph.Placeholder("x");
  const TF_Output y = graph.Add("Neg", "y", {graph.Add("Square", "square", {x})});
  graph.Add("Exp", "unused", {x});
  const Owned<TF_SessionOptions, TF_DeleteSessionOptions> options(TF_NewSessionOptions());
  TF_Session* session = TF_NewSession(graph, options, ExpectOk());
  const auto run = [&](bool is_traced) {
    const Tensor value = Tensor::Of<float>({1, 2, 3}, {3});
    TF_Tensor* const fed = value;
    TF_Tensor* fetched = nullptr;
    const Buffer metadata;
    TF_SessionRun(session, Buffer(TF_CreateRunOptions(is_traced ? 1 : 0)), &x, &fed, 1, &y,
                  &fetched, 1, nullptr, 0, metadata, ExpectOk());
    EXPECT_THAT(Tensor(fetched).values(), ElementsAre(-1, -4, -9));
    return metadata.bytes();
  };
  EXPECT_EQ(run(false), "");

  int64_t time = MicrosSince1970();
  proto::RunMetadata metadata;
  ASSERT_TRUE(metadata.ParseFromString(run(true)));
  ASSERT_EQ(metadata.step_stats().dev_stats_size(), 1);
  const proto::StepStats::Device& device = metadata.step_stats().dev_stats(0);
  EXPECT_THAT(device.device(), HasSubstr("CPU:0"));
  std::vector<std::string> labels;
  for (const proto::NodeExecStats& node : device.node_stats()) {
    labels.push_back(node.timeline_label());
    EXPECT_GE(node.all_start_micros(), time);
    EXPECT_GT(node.all_end_rel_nanos(), 0);
    EXPECT_EQ(node.output(0).tensor_description().shape().dim(0).size(), 3);
    time = node.all_start_micros() + node.all_end_rel_micros();
  }
  EXPECT_LE(time, MicrosSince1970());
  EXPECT_THAT(labels, ElementsAre("square = Square()", "y = Neg()"));
  TF_DeleteSession(session, ExpectOk());
}

}  // namespace
}  // namespace keen::test

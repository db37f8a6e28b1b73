// A client that speaks the protocol itself, and badly.
#include <random>

#include "lib/distributed/cluster/net/peer.h"
#include "lib/formats/protos/attr_value.pb.h"
#include "lib/support/options.h"
#include "unittests/distributed/cluster/support.h"

namespace keen::test {
namespace {

using cluster::Stream;

class ProtocolTest : public testing::Test {
 protected:
  ProtocolTest() {
    // This program has a copy of the library's networking, which is not beside the plug-in.
    EXPECT_TRUE(SetOption("KEEN_CLUSTER_PLUGIN", BuildDir() + "/lib/libkeen_cluster.so").ok());
    tasks.Serve(1);
  }
  ~ProtocolTest() override {
    const Context context;
    tasks.Connect(context);
    EXPECT_THAT(Op(context, "Neg", {Scalar(1.F)}).On(tasks.Device(1)).Run().values(),
                ElementsAre(-1));
  }

  absl::Status ReplyTo(const std::string& bytes) {
    const std::unique_ptr<Stream> stream = *peer.Open();
    proto::Reply reply;
    absl::Status status = stream->SendChunk(bytes);
    if (status.ok()) status = stream->Receive(reply);
    return status.ok() ? cluster::ToStatus(reply.error()) : status;
  }

  // Sends the bytes as the first batch of a new session. Gives the first error, or that of value 2.
  absl::Status Run(const std::string& batch) {
    proto::Request request;
    request.mutable_open_session()->set_server_def(tasks.Def(1));
    proto::Reply reply;
    session = *peer.Open();
    EXPECT_TRUE(session->Send(request).ok() && session->Receive(reply).ok());
    request.set_session(reply.id());
    request.set_open_lane(0);
    lane = *peer.Open();
    proto::Batch last;
    last.set_number(2);
    last.set_computes(true);
    last.add_released(3);
    for (const std::string& message :
         {request.SerializeAsString(), batch, last.SerializeAsString()})
      lane->SendChunk(message).IgnoreError();
    proto::Query& query = *request.mutable_query();
    query.set_batch(2);
    if (const auto waited = peer.Ask(request, patience); !waited.ok()) return waited.status();
    query.set_kind(proto::Query::TYPE);
    query.set_id(2);
    return peer.Ask(request).status();
  }

  // Value 2 is a vector of that many copies of a float.
  static proto::Batch Filling(int32_t count) {
    proto::Batch batch;
    for (const auto& [id, dtype] : {std::pair{7, TF_INT32}, {8, TF_FLOAT}}) {
      proto::Batch::Upload& upload = *batch.add_uploads();
      upload.set_id(id);
      upload.mutable_tensor()->set_dtype(dtype);
      upload.mutable_tensor()->set_contents(&count, sizeof count);
      if (dtype == TF_INT32) upload.mutable_tensor()->add_shape(1);
      batch.add_arguments(id);
    }
    proto::NameAttrList op;
    op.set_name("Fill");
    (*op.mutable_attr())["T"].set_type(TF_FLOAT);
    proto::Trace& trace = *batch.mutable_new_trace();
    trace.add_ops(op.SerializeAsString());
    trace.set_argument_count(2);
    proto::Trace::Step& step = *trace.add_steps();
    for (const int input : {0, 1}) step.add_inputs(input);
    step.set_output_count(1);
    trace.add_results(2);
    batch.set_trace(1);
    batch.add_results(2);
    return batch;
  }

  Cluster tasks{2};
  cluster::Peer peer{tasks.Task(1), *cluster::Address::Parse(tasks.addresses[1]),
                     cluster::TimeoutOrDefault()};
  cluster::Millis patience = cluster::kForever;
  std::unique_ptr<Stream> session;
  std::unique_ptr<Stream> lane;
};

TEST_F(ProtocolTest, MalformedRequestsGetErrors) {
  EXPECT_TRUE(absl::IsInvalidArgument(ReplyTo("\xff\xff\xff")));
  EXPECT_TRUE(absl::IsInvalidArgument(ReplyTo("")));
  EXPECT_FALSE(ReplyTo(std::string(cluster::kMaxMessageBytes + 1, 'x')).ok());
  const auto expect_refused = [&](const std::function<void(proto::Request&)>& write) {
    proto::Request request;
    write(request);
    EXPECT_FALSE(ReplyTo(request.SerializeAsString()).ok());
  };
  expect_refused([](proto::Request& request) { request.mutable_query(); });
  expect_refused([](proto::Request& request) { request.set_open_lane(0); });
  expect_refused(
      [](proto::Request& request) { request.mutable_open_session()->set_server_def("x"); });
  expect_refused([&](proto::Request& request) {
    request.mutable_open_session()->set_server_def(tasks.Def(0));
  });
  expect_refused([](proto::Request& request) { request.mutable_arrival()->set_device("/job:x"); });
  expect_refused([](proto::Request& request) { request.mutable_abort(); });
}

TEST_F(ProtocolTest, MalformedBatchesGetErrors) {
  const auto problem = [&](const std::function<void(proto::Batch&)>& spoil) {
    proto::Batch batch = Filling(3);
    spoil(batch);
    return std::string(Run(batch.SerializeAsString()).message());
  };
  using B = proto::Batch&;
  EXPECT_EQ(problem([](B) {}), "");
  EXPECT_THAT(problem([](B batch) { batch.set_trace(2); }), HasSubstr("trace 2 of 1"));
  EXPECT_THAT(problem([](B batch) { batch.add_results(5); }), HasSubstr("2 results"));
  EXPECT_THAT(problem([](B batch) { batch.set_arguments(0, 99); }), HasSubstr("no value 99"));
  EXPECT_THAT(problem([](B batch) { batch.set_arguments(0, 8); }), HasSubstr("Fill"));
  EXPECT_THAT(problem([](B batch) { batch.mutable_new_trace()->set_argument_count(-1); }),
              HasSubstr("limit"));
  EXPECT_THAT(problem([](B batch) { batch.mutable_new_trace()->mutable_steps(0)->add_inputs(2); }),
              HasSubstr("uses value 2"));
  EXPECT_THAT(
      problem([](B batch) { batch.mutable_new_trace()->mutable_steps(0)->set_output_count(2); }),
      HasSubstr("expects 2"));
  EXPECT_THAT(
      problem([](B batch) { batch.mutable_uploads(0)->mutable_tensor()->add_shape(1LL << 40); }),
      HasSubstr("do not make"));
  EXPECT_THAT(
      problem([](B batch) { batch.mutable_uploads(1)->mutable_tensor()->set_dtype(TF_RESOURCE); }),
      HasSubstr("cannot leave"));
  EXPECT_THAT(
      problem([](B batch) { batch.mutable_uploads(1)->mutable_tensor()->set_dtype(TF_STRING); }),
      HasSubstr("do not make"));
  EXPECT_THAT(
      problem([](B batch) { batch.mutable_uploads(1)->mutable_tensor()->set_following_bytes(4); }),
      HasSubstr("a chunk has"));
  EXPECT_THAT(problem([](B batch) { batch.add_removed_functions("f"); }),
              HasSubstr("no function called \"f\""));
}

TEST_F(ProtocolTest, AnUnknownOpFailsAlone) {
  proto::Batch batch = Filling(3);
  proto::NameAttrList op;
  op.set_name("FromTheFuture");
  batch.mutable_new_trace()->add_ops(op.SerializeAsString());
  batch.mutable_new_trace()->add_steps()->set_op(1);
  EXPECT_THAT(std::string(Run(batch.SerializeAsString()).message()), HasSubstr("FromTheFuture"));
  // With the error set aside, the lane goes on and has the other step's result.
  batch.set_outcome(9);
  EXPECT_EQ(Run(batch.SerializeAsString()), absl::OkStatus());
}

TEST_F(ProtocolTest, MutatedBatchesLeaveTheWorkerAlive) {
  // A mutant may promise chunks that never come.
  patience = cluster::Millis(300);
  const std::string sound = Filling(3).SerializeAsString();
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  int refused = 0;
  for (int round = 0; round < 300; ++round) {
    std::string bytes = sound;
    bytes[random() % bytes.size()] = static_cast<char>(random() % 48);
    refused += Run(bytes).ok() ? 0 : 1;
  }
  EXPECT_GT(refused, 150);
}

TEST_F(ProtocolTest, AVanishedClientsValuesAreFreed) {
  const int64_t before = KEEN_GetCounter(KEEN_COUNTER_LIVE_BYTES);
  const auto holds_much = [&] {
    return KEEN_GetCounter(KEEN_COUNTER_LIVE_BYTES) >= before + 3'000'000;
  };
  EXPECT_TRUE(Run(Filling(1'000'000).SerializeAsString()).ok());
  EXPECT_TRUE(holds_much());
  session->Cancel();
  EXPECT_TRUE(Eventually([&] { return !holds_much(); }));
}

}  // namespace
}  // namespace keen::test

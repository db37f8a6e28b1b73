#include "test/api_checks/support.h"
#include "unittests/c_api/graph/support.h"

namespace keen::test {
namespace {

TEST(Graph, GradientsRunInASession) {
  Graph graph;
  TF_Output x = graph.Placeholder("x"),
            y = graph.Add("Mul", "y", {graph.Add("Square", "sq", {x}), x}), dx;
  Status status;
  TF_AddGradients(graph, &y, 1, &x, 1, nullptr, status, &dx);
  ASSERT_THAT(status, IsOk());
  TF_SessionOptions* o = TF_NewSessionOptions();
  TF_Session* session = TF_NewSession(graph, o, status);
  TF_DeleteSessionOptions(o);
  ASSERT_THAT(status, IsOk());
  TF_Tensor *in = TFE_TensorHandleResolve(Scalar(2.0F), status), *out = nullptr;
  TF_SessionRun(session, nullptr, &x, &in, 1, &dx, &out, 1, nullptr, 0, nullptr, status);
  ASSERT_THAT(status, IsOk());
  EXPECT_EQ(*static_cast<float*>(TF_TensorData(out)), 12);
  TF_DeleteTensor(out);
  TF_DeleteTensor(in);
  TF_SessionRun(session, nullptr, nullptr, nullptr, 0, &dx, &out, 1, nullptr, 0, nullptr, status);
  EXPECT_THAT(status, IsInvalid());
  TF_CloseSession(session, status);
  TF_DeleteSession(session, status);
}

}  // namespace
}  // namespace keen::test

#include "test/api_checks/support.h"
#include "unittests/runtime/eager/foreign_tensor.h"

namespace keen::test {
namespace {

TEST(DLPack, ExportOutlivesTheHandle) {
  Context context;
  Status status;
  auto* m = static_cast<Managed*>(tensorflow::TFE_HandleToDLPack(
      Op(context, "Neg", {Array({1, 2, 3, 4, 5, 6}, {2, 3})}).Run(), status));
  ASSERT_THAT(status, IsOk());
  EXPECT_EQ(m->device_type, 1);
  EXPECT_EQ(m->device_id, 0);
  EXPECT_EQ(m->code, 2);
  EXPECT_EQ(m->bits, 32);
  EXPECT_EQ(m->lanes, 1);
  EXPECT_EQ(m->rank, 2);
  EXPECT_EQ(m->shape[0], 2);
  EXPECT_EQ(m->shape[1], 3);
  EXPECT_EQ(m->byte_offset, 0);
  EXPECT_TRUE(!m->strides || (m->strides[0] == 3 && m->strides[1] == 1));
  EXPECT_EQ(static_cast<float*>(m->data)[5], -6);
  tensorflow::TFE_CallDLManagedTensorDeleter(m);
}

TEST(DLPack, ImportSharesMemoryAndCallsTheDeleter) {
  Context context;
  Foreign f;
  Status status;
  Handle h(tensorflow::TFE_HandleFromDLPack(&f.managed, status, context));
  ASSERT_THAT(status, IsOk());
  EXPECT_THAT(h.dims(), ElementsAre(2, 1, 3));
  EXPECT_EQ(h.device(), Cpu(0));
  EXPECT_EQ(TFE_TensorHandleDevicePointer(h, status), f.memory.data());
  EXPECT_EQ(Op(context, "Neg", {h}).Run().values().at(5), -2);
  EXPECT_EQ(f.deletions, 0);
  h.reset();
  EXPECT_TRUE(Eventually([&] { return f.deletions == 1; }));
}

TEST(DLPack, RefusedImportStaysWithTheCaller) {
  Context context;
  Foreign transposed, odd_type;
  int64_t strides[] = {1, 1, 2};
  transposed.managed.strides = strides;
  odd_type.managed.bits = 24;
  for (Foreign* f : {&transposed, &odd_type}) {
    Status status;
    EXPECT_FALSE(tensorflow::TFE_HandleFromDLPack(&f->managed, status, context));
    EXPECT_EQ(f->deletions, 0);
    EXPECT_THAT(status, IsInvalid());
  }
}

}  // namespace
}  // namespace keen::test

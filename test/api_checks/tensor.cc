#include "test/api_checks/support.h"

namespace keen::test {
namespace {

TEST(Tensor, AlignedMemoryIsAdoptedAndFreedOnce) {
  alignas(64) static float data[6] = {1, 2, 3, 4, 5, 6};
  int64_t dims[] = {2, 3};
  int freed = 0;
  TF_Tensor* t = TF_NewTensor(
      TF_FLOAT, dims, 2, data, sizeof data, [](void*, size_t, void* n) { ++*static_cast<int*>(n); },
      &freed);
  EXPECT_EQ(TF_TensorData(t), data);
  EXPECT_EQ(TF_TensorByteSize(t), 24);
  EXPECT_EQ(TF_TensorElementCount(t), 6);
  EXPECT_EQ(TF_TensorType(t), TF_FLOAT);
  EXPECT_EQ(TF_NumDims(t), 2);
  EXPECT_EQ(TF_Dim(t, 1), 3);
  Handle h(TFE_NewTensorHandle(t, Status()));
  TF_DeleteTensor(t);
  EXPECT_EQ(freed, 0);
  EXPECT_THAT(h.values(), ElementsAre(1, 2, 3, 4, 5, 6));
  h.reset();
  EXPECT_EQ(freed, 1);
}

TEST(Tensor, ShortBufferGivesNull) {
  alignas(64) static float data[2];
  int64_t dims[] = {3};
  int freed = 0;
  EXPECT_FALSE(TF_NewTensor(
      TF_FLOAT, dims, 1, data, sizeof data, [](void*, size_t, void* n) { ++*static_cast<int*>(n); },
      &freed));
  EXPECT_EQ(freed, 1);
}

TEST(Tensor, StringsPassThroughAnOp) {
  Context context;
  const std::string words[] = {std::string("a\0b", 3), std::string(100, 'z')};
  int64_t two = 2;
  TF_Tensor* t = TF_AllocateTensor(TF_STRING, &two, 1, 2 * sizeof(TF_TString));
  auto* cells = static_cast<TF_TString*>(TF_TensorData(t));
  for (int i = 0; i < 2; ++i) {
    TF_StringInit(cells + i);
    TF_StringCopy(cells + i, words[i].data(), words[i].size());
  }
  Handle in(TFE_NewTensorHandle(t, Status()));
  TF_Tensor* out = TFE_TensorHandleResolve(Op(context, "Identity", {in}).Run(), Status());
  auto* got = static_cast<TF_TString*>(TF_TensorData(out));
  for (int i = 0; i < 2; ++i)
    EXPECT_EQ(std::string(TF_StringGetDataPointer(got + i), TF_StringGetSize(got + i)), words[i]);
  TF_DeleteTensor(out);
  for (int i = 0; i < 2; ++i) TF_StringDealloc(cells + i);
  TF_DeleteTensor(t);
}

}  // namespace
}  // namespace keen::test

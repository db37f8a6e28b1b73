#include "unittests/c_api/support/client.h"
#include "unittests/c_api/support/loan.h"
#include "unittests/host_ops/strings.h"

namespace keen::test {
namespace {

Tensor ViewsOf(const std::vector<std::string>& words) {
  const int64_t count = std::ssize(words);
  Tensor tensor(TF_AllocateTensor(TF_STRING, &count, 1, count * sizeof(TF_TString)));
  for (int64_t i = 0; i < count; ++i)
    TF_StringAssignView(tensor.data<TF_TString>() + i, words[i].data(), words[i].size());
  return tensor;
}

TEST(Tensor, AdoptsAlignedMemoryAndReleasesItWithTheLastUser) {
  Loan loan(6, 1);
  Tensor tensor = loan.AsTensor({2, 3});
  EXPECT_EQ(tensor.data(), loan.data());
  EXPECT_EQ(TF_TensorByteSize(tensor), 24);
  EXPECT_EQ(TF_TensorElementCount(tensor), 6);
  EXPECT_EQ(TF_NumDims(tensor), 2);
  EXPECT_EQ(TF_Dim(tensor, 1), 3);
  Handle handle(tensor);
  tensor.reset();
  EXPECT_EQ(handle.values(), loan.values());
  EXPECT_THAT(loan.releases(), IsEmpty());
  handle.reset();
  EXPECT_THAT(loan.releases(), OnceOnThisThread());
}

TEST(Tensor, CopiesMisalignedMemoryAndReleasesItAtOnce) {
  Loan loan(2, 1, /*misalignment=*/4);
  const Tensor tensor = loan.AsTensor();
  EXPECT_THAT(loan.releases(), OnceOnThisThread());
  loan.Fill(9);
  EXPECT_TRUE(TF_TensorIsAligned(tensor));
  EXPECT_THAT(tensor.values(), ElementsAre(1, 1));
}

TEST(Tensor, MovesOnlyMemoryThatIsItsAlone) {
  const Tensor tensor = Tensor::Of<float>({1}, {});
  Handle handle(tensor);
  EXPECT_EQ(TF_TensorMaybeMove(tensor), nullptr);
  handle.reset();
  EXPECT_EQ(TF_TensorMaybeMove(tensor), tensor);
  Loan loan(1, 1);
  EXPECT_EQ(TF_TensorMaybeMove(loan.AsTensor()), nullptr);
}

TEST(Tensor, TakesOnlyAShapeThatFitsAndLeavesItsHandlesAlone) {
  const Tensor tensor = Tensor::Of<float>({1, 2, 3, 4}, {4});
  const Handle handle(tensor);
  TF_SetShape(tensor, Dims{2, 2}.data(), 2);
  TF_SetShape(tensor, Dims{5}.data(), 1);
  EXPECT_THAT(Handle(tensor).dims(), ElementsAre(2, 2));
  EXPECT_THAT(handle.dims(), ElementsAre(4));
}

TEST(Tensor, BitcastSharesMemoryOfTheSameSize) {
  const Tensor from = Tensor::Of<float>({1}, {1});
  const Tensor to = Tensor::Of<int32_t>({}, {0});
  TF_TensorBitcastFrom(from, TF_INT32, to, nullptr, 0, ExpectOk());
  EXPECT_EQ(to.data(), from.data());
  const Status status;
  TF_TensorBitcastFrom(from, TF_INT64, to, nullptr, 0, status);
  EXPECT_THAT(status, IsInvalid());
  EXPECT_THAT(to.values<int32_t>(), ElementsAre(0x3f800000));
  TF_TensorBitcastFrom(to, TF_FLOAT, to, nullptr, 0, ExpectOk());
  EXPECT_THAT(to.values(), ElementsAre(1));
}

TEST(Tensor, OpsKeepNoPointerIntoAClientsStrings) {
  const Context context;
  const std::string with_nul("a\0b", 3);
  const std::string lengthy(100, 'z');
  std::vector<std::string> words = {with_nul, lengthy};
  const Tensor tensor = ViewsOf(words);
  const Handle same = context.Run("Identity", {Handle(tensor)});
  const Handle picked = context.Run("GatherV2", {Handle(tensor), Vector<int>({1, 0}), Scalar(0)});
  words[1].assign(100, '!');
  EXPECT_THAT(TextsOf(same), ElementsAre(with_nul, lengthy));
  EXPECT_THAT(TextsOf(picked), ElementsAre(lengthy, with_nul));
}

TEST(Tensor, ClientMayEmptyTheStringsOfAResult) {
  const Context context;
  const std::vector<std::string> words = {std::string(100, 'z')};
  const Handle tiled = context.Run("Tile", {Handle(ViewsOf(words)), Vector<int>({2})});
  TF_TString_Dealloc(tiled.Resolve().data<TF_TString>());
  EXPECT_THAT(TextsOf(tiled), ElementsAre("", words[0]));
}

}  // namespace
}  // namespace keen::test

// Mapped tensors are values like any other, and nothing changes their file.
#include "unittests/c_api/support/harness.h"
#include "unittests/formats/tensor_files/testing.h"

namespace keen {
namespace {

constexpr int64_t kSide = 512;
constexpr int64_t kBytes = kSide * kSide * sizeof(float);

class Mapping : public TensorFiles {
 protected:
  void SetUp() override {
    SaveTensors(path, {{"a", Filled({kSide, kSide}, 1)}, {"b", Filled({kSide, kSide}, 2)}});
    saved = ReadBytes(path);
  }

  // The sum of a field of /proc/self/smaps, such as "Rss:", over the file's mappings.
  int64_t MappedBytes(const std::string& field) const {
    std::ifstream smaps("/proc/self/smaps");
    int64_t bytes = 0;
    bool is_ours = false;
    for (std::string word; smaps >> word;) {
      is_ours |= word == path;
      if (word != field || !std::exchange(is_ours, false)) continue;
      smaps >> word;
      bytes += std::stoll(word) << 10;
    }
    return bytes;
  }

  void ExpectMatmuls(const Tensor& weights, float value) const {
    for (int round = 0; round < 5; ++round)
      EXPECT_THAT(MatMul(ones, weights).values(), Each(value * kSide));
  }

  const test::ScopedOption tier{"KEEN_JIT", "always"};
  const std::string path = fs::canonical(folder.path) / "w.safetensors";
  const Tensor ones = Filled({30, kSide}, 1);
  std::string saved;
};

TEST_F(Mapping, CopiesNothingAndFlushesNothing) {
  const test::Counters counters;
  NamedTensors tensors = LoadTensors(path);
  Tensor sum = Sum(tensors.at("a") + tensors.at("b"));
  EXPECT_EQ(counters.flushes(), 0);
  EXPECT_LT(counters.live_bytes(), kBytes);
  EXPECT_GE(MappedBytes("Size:"), 2 * kBytes);
  EXPECT_EQ(sum.item(), 3 * kSide * kSide);
  tensors.clear();
  EXPECT_EQ(MappedBytes("Size:"), 0);
}

TEST_F(Mapping, UpdatesChangeNeitherTheFileNorAnotherReading) {
  const TensorFile file(path);
  const Tensor other = file.Read("a");
  const Variable variable(file.Read("a"));
  for (int step = 1; step <= 3; ++step) {
    ExpectMatmuls(variable, step);
    variable += other;
  }
  EXPECT_THAT(variable.Read().values(), Each(4));
  EXPECT_THAT(other.values(), Each(1));
  EXPECT_THAT(file.Read("b").values(), Each(2));
  EXPECT_TRUE(ReadBytes(path) == saved);
}

TEST_F(Mapping, AnUpdatedVariableNoLongerNeedsTheFile) {
  const Variable variable(LoadTensors(path).at("a"));
  variable += 1;
  EXPECT_EQ(Max(variable).item(), 2);
  EXPECT_EQ(MappedBytes("Size:"), 0);
}

TEST_F(Mapping, AResolvedTensorMayBeWritten) {
  const Tensor a = LoadTensors(path).at("a");
  const Tensor before = a + 1;
  const test::Tensor host(Checked(TFE_TensorHandleResolve, a.handle()));
  std::fill_n(host.data(), kSide * kSide, 7);
  EXPECT_THAT(before.values(), Each(2));
  EXPECT_TRUE(ReadBytes(path) == saved);
}

TEST_F(Mapping, PackedWeightsGiveTheirPagesBack) {
  const test::Counters counters;
  {
    const Tensor a = LoadTensors(path).at("a");
    ExpectMatmuls(a, 1);
    EXPECT_LT(MappedBytes("Rss:"), kBytes / 8);
    EXPECT_THAT(a.values(), Each(1));
    ExpectMatmuls(a, 1);
    const Tensor b = LoadTensors(path).at("b");
    ExpectMatmuls(b, 2);
  }
  EXPECT_EQ(counters.live_bytes(), 0);
}

TEST_F(Mapping, TheFileMayBeSavedOverOrRemoved) {
  const NamedTensors old = LoadTensors(path);
  SaveTensors(path, {{"a", old.at("b")}, {"b", old.at("a") * 5}});
  const NamedTensors fresh = LoadTensors(path);
  fs::remove(path);
  EXPECT_THAT(old.at("a").values(), Each(1));
  EXPECT_THAT(fresh.at("a").values(), Each(2));
  EXPECT_THAT(fresh.at("b").values(), Each(5));
}

TEST_F(Mapping, ACopySurvivesTruncationAndALaterReadingFails) {
  const TensorFile file(path);
  const Tensor a = file.Read("a", Loading::kCopy);
  fs::resize_file(path, 0);
  EXPECT_THAT(a.values(), Each(1));
  EXPECT_THAT([&] { file.Read("b"); }, Fails(TF_DATA_LOSS, "ends before byte"));
}

}  // namespace
}  // namespace keen

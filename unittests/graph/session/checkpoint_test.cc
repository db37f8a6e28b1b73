#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <random>

#include "tensorflow/c/c_api_experimental.h"
#include "unittests/common/files.h"
#include "unittests/graph/functions/support.h"
#include "unittests/host_ops/strings.h"

namespace keen::test {
namespace {

struct Reader : Owned<TF_CheckpointReader, TF_DeleteCheckpointReader> {
  explicit Reader(const std::string& prefix, TF_Status* status = ExpectOk())
      : Owned(TF_NewCheckpointReader(prefix.c_str(), status)) {}

  Handle Get(const std::string& name) const {
    return Handle(Tensor(TF_CheckpointReaderGetTensor(*this, name.c_str(), ExpectOk())));
  }
};

TEST(CheckpointReader, ReadsTensorFlowsShardsAndBlocks) {
  const Reader reader(KEEN_MODELS "checkpoint/ckpt");
  ASSERT_EQ(TF_CheckpointReaderSize(reader), 35);
  EXPECT_STREQ(TF_CheckpointReaderGetVariable(reader, 34), "strings");
  EXPECT_EQ(TF_CheckpointReaderGetVariable(reader, 35), nullptr);
  EXPECT_EQ(TF_CheckpointReaderGetVariableDataType(reader, "flag"), TF_BOOL);
  ASSERT_EQ(TF_CheckpointReaderGetVariableNumDims(reader, "floats"), 2);
  Dims shape(2);
  TF_CheckpointReaderGetVariableShape(reader, "floats", shape.data(), 2, ExpectOk());
  EXPECT_THAT(shape, ElementsAre(2, 3));
  EXPECT_THAT(reader.Get("floats").values(), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(TextsOf(reader.Get("strings")), ElementsAre("", "ab", std::string(200, 'c')));
  for (int i = 0; i < 32; ++i)
    EXPECT_THAT(reader.Get(TF_CheckpointReaderGetVariable(reader, i)).values<int64_t>(),
                ElementsAre(i));

  EXPECT_FALSE(TF_CheckpointReaderHasTensor(reader, "other"));
  const Status status;
  EXPECT_EQ(TF_CheckpointReaderGetTensor(reader, "other", status), nullptr);
  EXPECT_THAT(status, Fails(TF_NOT_FOUND, "\"other\""));
}

class Checkpoints : public testing::Test {
 protected:
  Status Save(const std::string& to, const Names& names, const Handles& values,
              Names slices = {}) const {
    slices.resize(names.size());
    return Op(context, "SaveV2", {Text(to), Strings(names), Strings(slices)})
        .InputList(values)
        .Try(0);
  }
  Op Restoring(const std::string& name, TF_DataType dtype = TF_FLOAT,
               const std::string& slice = "") const {
    return Op(context, "RestoreV2", {Text(prefix), Strings({name}), Strings({slice})})
        .Types("dtypes", {dtype});
  }
  Names Files() const {
    Names names;
    for (const auto& entry : fs::directory_iterator(folder.path))
      names.push_back(entry.path().filename());
    std::ranges::sort(names);
    return names;
  }
  // Runs `work` in a child process, which has only the calling thread.
  static pid_t InChild(const std::function<bool()>& work) {
    const pid_t child = fork();
    if (child == 0) _exit(work() ? 0 : 1);
    return child;
  }
  static int Outcome(pid_t child) {
    int outcome = -1;
    waitpid(child, &outcome, 0);
    return outcome;
  }

  const Context context;
  const ScratchFolder folder;
  const std::string prefix = folder.path + "/ckpt";
};

TEST_F(Checkpoints, HaveTheBytesThatTensorFlowWrites) {
  const std::string theirs = KEEN_MODELS "checkpoint/ckpt";
  ASSERT_THAT(Save(prefix, {"floats", "strings", "flag"},
                   {Array<float>({1, 2, 3, 4, 5, 6}, {2, 3}),
                    Strings({"", "ab", std::string(200, 'c')}), Scalar<uint8_t>(1)}),
              IsOk());
  EXPECT_EQ(ReadBytes(prefix + ".data-00000-of-00001"), ReadBytes(theirs + ".data-00000-of-00002"));
}

TEST_F(Checkpoints, MayHaveManyBlocks) {
  Names names;
  Handles values;
  for (int i = 0; i < 300; ++i) {
    names.push_back(std::to_string(i) + std::string(2000, 'x'));
    values.push_back(Scalar(i));
  }
  ASSERT_THAT(Save(prefix, names, values), IsOk());
  const Reader reader(prefix);
  for (int i = 0; i < 300; ++i) EXPECT_THAT(reader.Get(names[i]).values<int>(), ElementsAre(i));
}

TEST_F(Checkpoints, MergeShardsAndJoinSlices) {
  const Names parts = {folder.path + "/temp/a", folder.path + "/temp/b"};
  ASSERT_THAT(Save(parts[0], {"w"}, {Array<float>({1, 2}, {1, 2})}, {"3 2 0,1:-"}), IsOk());
  ASSERT_THAT(Save(parts[1], {"w"}, {Array<float>({3, 4, 5, 6}, {2, 2})}, {"3 2 1,2:-"}), IsOk());
  Op(context, "MergeV2Checkpoints", {Strings(parts), Text(prefix)}).RunAll(0);
  EXPECT_THAT(Files(),
              ElementsAre("ckpt.data-00000-of-00002", "ckpt.data-00001-of-00002", "ckpt.index"));
  EXPECT_THAT(Restoring("w").Run().values(), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(Restoring("w", TF_FLOAT, "3 2 0,2:1,1").Run().values(), ElementsAre(2, 4));
}

TEST_F(Checkpoints, RefuseBadRequests) {
  EXPECT_THAT(Restoring("w").Try(), HasCode(TF_NOT_FOUND));
  ASSERT_THAT(Save(prefix, {"w"}, {Vector<float>({1, 2})}), IsOk());
  EXPECT_THAT(Save(prefix, {"v", "v"}, {Scalar(1), Scalar(2)}), IsInvalid());
  EXPECT_THAT(Save(prefix, {"v"}, {Scalar(1), Scalar(2)}), IsInvalid());
  EXPECT_THAT(Restoring("w", TF_INT32).Try(),
              Fails(TF_INVALID_ARGUMENT, "is f32[2]; expected i32"));
  EXPECT_THAT(Restoring("w", TF_FLOAT, "2 1,2").Try(), IsInvalid());
  EXPECT_THAT(Restoring("w").Run().values(), ElementsAre(1, 2));
  EXPECT_THAT(Files(), ElementsAre("ckpt.data-00000-of-00001", "ckpt.index"));
}

TEST_F(Checkpoints, NoFlippedByteGivesAWrongValue) {
  ASSERT_THAT(Save(prefix, {"s", "w"}, {Strings({"ab", "c"}), Vector<float>({1, 2})}), IsOk());
  for (const std::string& path : {prefix + ".index", prefix + ".data-00000-of-00001"}) {
    const std::string intact = ReadBytes(path);
    size_t refused = 0;
    for (size_t at = 0; at < intact.size(); ++at) {
      std::string damaged = intact;
      damaged[at] ^= 4;
      WriteBytes(path, damaged);
      if (Restoring("s", TF_STRING).Try().code() != TF_OK || Restoring("w").Try().code() != TF_OK) {
        ++refused;
      } else {  // It is padding, or in a block that nothing reads.
        EXPECT_THAT(TextsOf(Restoring("s", TF_STRING).Run()), ElementsAre("ab", "c"));
        EXPECT_THAT(Restoring("w").Run().values(), ElementsAre(1, 2));
      }
    }
    EXPECT_GT(refused, intact.size() / 2);
    WriteBytes(path, intact);
  }
}

TEST_F(Checkpoints, AFullDiskLeavesThePreviousOne) {
  ASSERT_THAT(Save(prefix, {"w"}, {Scalar(1.0F)}), IsOk());
  const pid_t child = InChild([&] {
    signal(SIGXFSZ, SIG_IGN);
    const rlimit limit{1000, 1000};
    setrlimit(RLIMIT_FSIZE, &limit);
    // First the data is too long, and then the index.
    return Save(prefix, {"w"}, {Repeat(2.0F, 1000)}).code() == TF_OUT_OF_RANGE &&
           Save(prefix, {std::string(2000, 'w')}, {Scalar(2.0F)}).code() == TF_OUT_OF_RANGE;
  });
  EXPECT_EQ(Outcome(child), 0);
  EXPECT_THAT(Restoring("w").Run().values(), ElementsAre(1));
  EXPECT_THAT(Files(), ElementsAre("ckpt.data-00000-of-00001", "ckpt.index"));
}

TEST_F(Checkpoints, KillingASaveNeverLosesThePreviousOne) {
  // Each version has other offsets, so an index with another's data would fail its checksums.
  const auto save = [&](const std::string& to, int version) {
    return Save(to, {"a", "b"}, {Repeat(version, 1 + version % 50), Scalar(version)}).code() ==
           TF_OK;
  };
  const auto save_by_merging = [&](int version) {
    const std::string part = folder.path + "/temp/part";
    return save(part, version) &&
           Op(context, "MergeV2Checkpoints", {Strings({part}), Text(prefix)}).Try(0).code() ==
               TF_OK;
  };
  int version = 0;
  ASSERT_TRUE(save(prefix, version));
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 100 || version == 0; ++round) {
    const pid_t child = InChild([&] {
      for (int next = version + 1; round % 2 == 0 ? save(prefix, next) : save_by_merging(next);)
        ++next;
      return false;
    });
    ASSERT_GT(child, 0);  // To kill, -1 is every process.
    std::this_thread::sleep_for(std::chrono::microseconds(random() % (10'000 + 200 * round)));
    kill(child, SIGKILL);
    ASSERT_TRUE(WIFSIGNALED(Outcome(child)));
    const int found = Restoring("b", TF_INT32).Run().values<int>().at(0);
    ASSERT_GE(found, version);
    version = found;
    ASSERT_THAT(Restoring("a", TF_INT32).Run(), IsFilled(version, 1 + version % 50));
  }
}

TEST_F(Checkpoints, OfVersion1AreReadFromTheirShards) {
  const Handle pattern =
      context.Run("ShardedFilespec", {Text(KEEN_MODELS "version_1/ckpt"), Scalar(2)});
  const Reader reader(TextOf(pattern));
  EXPECT_EQ(TF_CheckpointReaderSize(reader), 3);
  EXPECT_THAT(reader.Get("w").values(), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_EQ(*reader.Get("step").Resolve().data<int8_t>(), -7);
  EXPECT_THAT(TextsOf(reader.Get("strings")), ElementsAre("", "ab"));
  const Handle column = Text("3 2 -:1,1");
  EXPECT_THAT(
      Op(context, "RestoreSlice", {pattern, Text("w"), column}).Type("dt", TF_FLOAT).Run().values(),
      ElementsAre(2, 4, 6));
  EXPECT_THAT(Op(context, "RestoreV2", {pattern, Text("w"), column})
                  .Types("dtypes", {TF_FLOAT})
                  .Run()
                  .values(),
              ElementsAre(2, 4, 6));
  const Handle first_shard = Text(KEEN_MODELS "version_1/ckpt-00000-of-00002");
  EXPECT_THAT(Op(context, "Restore", {first_shard, Text("w")}).Type("dt", TF_FLOAT).Try(),
              Fails(TF_INVALID_ARGUMENT, "only in part"));
}

class Version1 : public Checkpoints {
 protected:
  Status Save(const Names& names, const Handles& values) const {
    return Op(context, "Save", {Text(prefix), Strings(names)}).InputList(values).Try(0);
  }
  Op Restoring(const std::string& name, TF_DataType dtype = TF_FLOAT) const {
    return Op(context, "Restore", {Text(prefix), Text(name)}).Type("dt", dtype);
  }
};

TEST_F(Version1, RestoresWhatWasSavedLast) {
  for (const float value : {1.0F, 2.0F}) {
    ASSERT_THAT(Save({"c", "b", "a"}, {Scalar(value), Repeat(value, 100'000), Text("x")}), IsOk());
    EXPECT_EQ(TextOf(Restoring("a", TF_STRING).Run()), "x");
    EXPECT_THAT(Restoring("b").Run(), IsFilled(value, 100'000));
    EXPECT_THAT(Restoring("c").Run().values(), ElementsAre(value));
  }
  EXPECT_THAT(Files(), ElementsAre("ckpt"));
}

TEST_F(Version1, SavesSlices) {
  Op(context, "SaveSlices", {Text(prefix), Strings({"w", "w"}), Strings({"3 2,1", "3 0,2"})})
      .InputList({Vector<float>({3}), Vector<float>({1, 2})})
      .RunAll(0);
  EXPECT_THAT(Restoring("w").Run().values(), ElementsAre(1, 2, 3));
}

TEST_F(Version1, RefusesBadRequests) {
  EXPECT_THAT(Restoring("w").Try(), HasCode(TF_NOT_FOUND));
  ASSERT_THAT(Save({"w"}, {Vector<float>({1, 2})}), IsOk());
  EXPECT_THAT(Save({"v", "v"}, {Scalar(1), Scalar(2)}), IsInvalid());
  EXPECT_THAT(Save({"v"}, {Scalar(1), Scalar(2)}), IsInvalid());
  EXPECT_THAT(Restoring("v").Try(), HasCode(TF_NOT_FOUND));
  EXPECT_THAT(Restoring("w", TF_INT32).Try(), IsInvalid());
  std::string damaged = ReadBytes(prefix);
  damaged[20] ^= 1;
  WriteBytes(prefix, damaged);
  EXPECT_THAT(Restoring("w").Try(), Fails(TF_DATA_LOSS, "checksum"));
}

}  // namespace
}  // namespace keen::test

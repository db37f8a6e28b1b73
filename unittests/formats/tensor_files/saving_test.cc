// What is saved reads back, and a save that fails loses nothing.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <set>

#include "unittests/c_api/support/null_arguments.h"
#include "unittests/formats/tensor_files/testing.h"

namespace keen {
namespace {

constexpr const char* kIndex = "model.safetensors.index.json";

std::set<std::string> FilesIn(const std::string& folder) {
  std::set<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder)) names.insert(entry.path().filename());
  return names;
}

// Three tensors of 4,000 bytes.
NamedTensors Three(float value) {
  const Tensor tensor = Filled({1000}, value);
  return {{"a", tensor}, {"b", tensor}, {"c", tensor}};
}

// The value of a whole Three.
float ValueAt(const std::string& path) {
  const NamedTensors tensors = LoadTensors(path);
  const float value = tensors.at("a").values()[0];
  for (const char* name : {"a", "b", "c"}) EXPECT_THAT(tensors.at(name).values(), Each(value));
  return value;
}

// In three shards, if `path` is an index.
void SaveSmall(const std::string& path, const NamedTensors& tensors) {
  SaveTensors(path, tensors, {}, path.ends_with(".json") ? 1 : 0);
}

TEST_F(TensorFiles, SafetensorsHaveThePublishedLayout) {
  SaveTensors(Path("new/x"), {{"a\"", Tensor(int8_t{65})}, {"b", Tensor(int16_t{0x4342})}},
              {{"k", "\n"}});
  std::string header = R"({"__metadata__":{"k":"\n"},)"
                       R"("a\"":{"data_offsets":[2,3],"dtype":"I8","shape":[]},)"
                       R"("b":{"data_offsets":[0,2],"dtype":"I16","shape":[]}})";
  header.resize(184, ' ');
  EXPECT_EQ(ReadBytes(Path("new/x")), SafetensorsOf(header, "BCA"));
}

TEST_F(TensorFiles, PendingValuesAndHalvesReadBack) {
  const Tensor x = Cast(Filled({2, 3}, 1.5) * 2, TF_BFLOAT16);
  SaveTensor(Path("x.npy"), x);
  SaveTensors(Path("x.npz"), {{"dir/é", x}});
  SaveTensors(Path("x.safetensors"), {{"", x}});
  for (const Tensor& read : {LoadTensor(Path("x.npy")), LoadTensors(Path("x.npz")).at("dir/é"),
                             LoadTensors(Path("x.safetensors")).at("")}) {
    EXPECT_EQ(read.dtype(), TF_BFLOAT16);
    EXPECT_THAT(read.shape(), ElementsAre(2, 3));
    EXPECT_THAT(Cast(read, TF_FLOAT).values(), Each(3));
  }
}

TEST_F(TensorFiles, AnAsynchronousResultIsAwaited) {
  const test::Context context(1, test::kAsync);
  const test::Handle result =
      test::Op(context, "Unique", {test::Vector<float>({3, 3})}).RunAll(2)[0];
  SaveTensors(Path("x"), {{"a", Tensor::Share(result)}});
  EXPECT_THAT(LoadTensors(Path("x")).at("a").values(), ElementsAre(3));
}

TEST_F(TensorFiles, AFileMayHaveNoTensors) {
  for (const char* name : {"x.npz", "x.safetensors"}) {
    SaveTensors(Path(name), {});
    EXPECT_TRUE(LoadTensors(Path(name)).empty());
  }
}

TEST_F(TensorFiles, ShardsReplaceTheEarlierOnesOnly) {
  SaveTensors(Path("model-base.safetensors"), Three(0));
  Write(kIndex, R"({"weight_map": {"a": "model-base.safetensors"}})");
  for (const float value : {1, 2}) SaveSmall(Path(kIndex), Three(value));
  EXPECT_EQ(FilesIn(folder.path).size(), 5);
  SaveTensors(Path(kIndex), Three(3), {{"step", "3"}}, 8000);
  EXPECT_THAT(FilesIn(folder.path),
              ElementsAre("model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors",
                          "model-base.safetensors", kIndex));
  EXPECT_THAT(ReadBytes(Path(kIndex)), HasSubstr(R"("total_size": 12000)"));
  EXPECT_EQ(ValueAt(folder.path), 3);
  EXPECT_EQ(LoadMetadata(folder.path).at("step"), "3");
}

TEST_F(TensorFiles, AFullDiskLeavesTheEarlierFiles) {
  for (const char* name : {"x.safetensors", "x.npz", kIndex}) {
    SaveSmall(Path(name), Three(1));
    const std::set<std::string> before = FilesIn(folder.path);
    NamedTensors larger = Three(2);
    larger["c"] = Filled({10'000}, 2);
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit small{20'000, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
    std::string message;
    try {
      SaveSmall(Path(name), larger);
    } catch (const Error& error) {
      message = error.what();
    }
    setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_THAT(message, HasSubstr("File too large"));
    EXPECT_EQ(FilesIn(folder.path), before);
    EXPECT_EQ(ValueAt(Path(name)), 1);
  }
}

TEST_F(TensorFiles, AKilledSaveLeavesOneWholeVersion) {
  const std::vector versions = {Three(1), Three(2)};
  for (const char* name : {"x.safetensors", "x.npz", kIndex}) {
    SaveSmall(Path(name), versions[0]);
    for (int round = 0; round < 20; ++round) {
      const pid_t child = fork();
      ASSERT_GE(child, 0);
      if (child == 0) {
        for (size_t i = 1;; ++i) SaveSmall(Path(name), versions[i % 2]);
      }
      usleep(round * 500);
      kill(child, SIGKILL);
      waitpid(child, nullptr, 0);
      EXPECT_THAT(ValueAt(Path(name)), testing::AnyOf(1, 2));
    }
  }
}

TEST_F(TensorFiles, ASaveKeepsLinksPermissionsAndDevices) {
  SaveTensors(Path("real"), Three(1));
  fs::permissions(Path("real"), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("real", Path("link"));
  SaveTensors(Path("link"), Three(2));
  EXPECT_EQ(ValueAt(Path("real")), 2);
  EXPECT_EQ(fs::status(Path("real")).permissions() & fs::perms::group_all, fs::perms::none);

  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  SaveTensor("/proc/self/fd/" + std::to_string(ends[1]), Tensor(1));
  std::string start(6, ' ');
  EXPECT_EQ(read(ends[0], start.data(), start.size()), 6);
  EXPECT_EQ(start, "\x93NUMPY");
  for (const int end : ends) close(end);
}

TEST_F(TensorFiles, WhatAFormatCannotHoldIsRefused) {
  const auto saves = [&](const std::string& name, const NamedTensors& tensors,
                         const Metadata& metadata = {}, int64_t shard_bytes = 0) {
    return [=, this] { SaveTensors(Path(name), tensors, metadata, shard_bytes); };
  };
  const Tensor one(1);
  EXPECT_THAT(saves("x", {{"s", StringTensor({}, {"a"})}}),
              IsRefused("string[], and safetensors has no"));
  EXPECT_THAT(saves("x.npz", {{"v", Variable(one).resource()}}),
              IsRefused("resource[], and NumPy has no"));
  EXPECT_THAT(saves("x", {{"g", Tensor()}}), IsRefused("\"g\" is null"));
  EXPECT_THAT(saves("x", {{"__metadata__", one}}), IsRefused("reserves"));
  EXPECT_THAT(saves("x", {{std::string("a\0b", 3), one}}), IsRefused("NUL"));
  for (const char* name : {"x", "x.npz", kIndex})
    EXPECT_THAT(saves(name, {{"\xff", one}}), IsRefused("UTF-8"));
  EXPECT_THAT(saves("x.npz", {}, {{"k", "v"}}), IsRefused("has no metadata"));
  EXPECT_THAT(saves("x.npy", {}), IsRefused("SaveTensor"));
  EXPECT_THAT(saves("x", {}, {}, 10), IsRefused("shards need an index"));
  EXPECT_THAT(saves(kIndex, {}), IsRefused("at least one tensor"));
  EXPECT_THAT(saves("config.json", {{"a", one}}), IsRefused("NAME.safetensors.index.json"));
  EXPECT_THAT(saves("", {}), IsRefused("is a folder"));
  EXPECT_THAT([&] { SaveTensor(Path("x.npz"), one); }, IsRefused("SaveTensors"));
  EXPECT_TRUE(fs::is_empty(folder.path));
}

TEST_F(TensorFiles, ACheckpointIsRestoredWholeInItsOwnDtypes) {
  Save(Path("c"), {{"w", Filled({2}, 3)}, {"step", Tensor(int64_t{7})}});
  const NamedTensors tensors = Restore(Path("c"));
  EXPECT_EQ(tensors.size(), 2);
  EXPECT_THAT(tensors.at("w").values(), ElementsAre(3, 3));
  EXPECT_EQ(tensors.at("step").item<int64_t>(), 7);
}

TEST_F(TensorFiles, TheCApiRefusesNull) {
  using test::ExpectEachNullRefused;
  const Tensor one(1);
  const std::string path = Path("x");
  const char* name = "a";
  TFE_TensorHandle* handle = one.handle();
  EXPECT_NULL_REFUSED(KEEN_SaveTensors, path.c_str(), &name, &handle, 1, &name, &name, 1, 0);
  EXPECT_NULL_REFUSED(KEEN_SaveTensor, path.c_str(), handle);
  EXPECT_NULL_REFUSED(KEEN_LoadTensor, path.c_str());
  EXPECT_NULL_REFUSED(KEEN_OpenTensorFile, path.c_str());
  SaveTensors(path, {{name, one}});
  KEEN_TensorFile* file = Checked(KEEN_OpenTensorFile, path.c_str());
  EXPECT_NULL_REFUSED(KEEN_TensorFileRead, file, name, false);
  EXPECT_EQ(KEEN_TensorFileName(file, 1), nullptr);
  EXPECT_EQ(KEEN_TensorFileMetadataKey(file, -1), nullptr);
  EXPECT_EQ(KEEN_TensorFileMetadataValue(file, nullptr), nullptr);
  EXPECT_EQ(KEEN_TensorFileSize(nullptr) + KEEN_TensorFileMetadataSize(nullptr), 0);
  KEEN_DeleteTensorFile(file);
}

}  // namespace
}  // namespace keen

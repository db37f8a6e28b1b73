// The ops that read and write files, and summaries.
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <thread>

#include "unittests/host_ops/strings.h"

namespace keen::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

class FileTest : public testing::Test {
 protected:
  ~FileTest() override { fs::remove_all(folder_); }

  Op Writing(const fs::path& path, const std::string& contents) const {
    return {context_, "WriteFile", {Text(path), Text(contents)}};
  }
  std::string Read(const fs::path& path) const {
    return TextOf(context_.Run("ReadFile", {Text(path)}));
  }
  std::vector<fs::path> Files() const { return {fs::directory_iterator(folder_), {}}; }

  const fs::path folder_ = testing::TempDir() + "keen-files-" + std::to_string(getpid());
  const Context context_;
};

TEST_F(FileTest, WritingReplacesTheFileAndLeavesNoOther) {
  const fs::path path = folder_ / "a";
  Writing(path, "the first contents").RunAll(0);
  fs::permissions(path, fs::perms::owner_all);
  fs::create_hard_link(path, folder_ / "old");
  fs::create_symlink(path, folder_ / "link");
  Writing(folder_ / "link", "b\0c"s).RunAll(0);
  EXPECT_EQ(Read(path), "b\0c"s);
  EXPECT_EQ(Read(folder_ / "old"), "the first contents");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_all);
  EXPECT_EQ(Files().size(), 3);
}

TEST_F(FileTest, BadNamesAreStatuses) {
  const auto reading = [&](const std::string& name) {
    return context_.Try("ReadFile", {Text(name)});
  };
  fs::create_directory(folder_);
  EXPECT_THAT(reading(folder_ / "none"), AllOf(HasCode(TF_NOT_FOUND), Says("none")));
  EXPECT_THAT(reading(folder_), HasCode(TF_FAILED_PRECONDITION));
  EXPECT_THAT(reading("a\0b"s), IsInvalid());
  EXPECT_THAT(reading("other://a"), HasCode(TF_UNIMPLEMENTED));
  EXPECT_THAT(Writing(folder_, "").Try(), HasCode(TF_FAILED_PRECONDITION));
}

TEST_F(FileTest, DevicesAndPipesNeverBlock) {
  fs::create_directory(folder_);
  const fs::path fifo = folder_ / "fifo";
  ASSERT_EQ(mkfifo(fifo.c_str(), 0600), 0);
  EXPECT_EQ(Read(fifo), "");
  EXPECT_EQ(Read("/dev/zero"), "");
  EXPECT_THAT(Writing(fifo, "unread").Try(), Says("fifo"));
  EXPECT_THAT(Writing("/dev/null", "dropped").Try(), IsOk());
}

TEST_F(FileTest, WritingFollowsALinkToAFileThatIsMissing) {
  fs::create_directory(folder_);
  fs::create_symlink("missing", folder_ / "link");
  Writing(folder_ / "link", "new").RunAll(0);
  EXPECT_EQ(Read(folder_ / "missing"), "new");
  fs::create_symlink("loop", folder_ / "loop");
  EXPECT_THAT(Writing(folder_ / "loop", "").Try(), Says("loop"));
}

TEST_F(FileTest, APipeWhoseReaderLeavesIsAStatus) {
  fs::create_directory(folder_);
  const fs::path fifo = folder_ / "fifo";
  ASSERT_EQ(mkfifo(fifo.c_str(), 0600), 0);
  pollfd reader{.fd = open(fifo.c_str(), O_RDONLY | O_NONBLOCK), .events = POLLIN};
  const std::jthread leaver([&] {
    poll(&reader, 1, 60'000);
    close(reader.fd);
  });
  EXPECT_THAT(Writing(fifo, std::string(4 << 20, 'x')).Try(), Says("Broken pipe"));
}

TEST_F(FileTest, PassingTheLimitOnSizesIsAStatus) {
  rlimit saved{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &saved), 0);
  const rlimit small{.rlim_cur = 100, .rlim_max = saved.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &small), 0);
  const Status status = Writing(folder_ / "a", std::string(101, 'x')).Try();
  setrlimit(RLIMIT_FSIZE, &saved);
  EXPECT_THAT(status, Says("too large"));
  EXPECT_THAT(Files(), IsEmpty());
}

TEST_F(FileTest, PatternsMatchOneLevelAtATime) {
  for (const char* name : {"b/2.txt", "a/1.txt", "a/.0.txt", "a/1.csv", "a/deeper/3.txt", "4.txt"})
    Writing(folder_ / name, "").RunAll(0);
  const Handle patterns = Strings({folder_ / "?/*.txt", folder_ / "4.txt", folder_ / "none/*"});
  EXPECT_THAT(TextsOf(context_.Run("MatchingFiles", {patterns})),
              ElementsAre(folder_ / "4.txt", folder_ / "a/.0.txt", folder_ / "a/1.txt",
                          folder_ / "b/2.txt"));
}

TEST_F(FileTest, EventsHoldImagesAudioGraphsAndSerializedSummaries) {
  const Handle writer = context_.Run("SummaryWriter", {});
  const Handle step = Scalar<int64_t>(7);
  Op(context_, "CreateSummaryFileWriter", {writer, Text(folder_), Scalar(9), Scalar(9), Text("")})
      .RunAll(0);
  const Handle color = Op(context_, "Cast", {Vector({1.0F})}).Type("DstT", TF_UINT8).Run();
  Op(context_, "WriteImageSummary", {writer, step, Text("i"), Array({1.0F}, {1, 1, 1, 1}), color})
      .RunAll(0);
  Op(context_, "WriteAudioSummary", {writer, step, Text("a"), Array({1.0F}, {1, 1}), Scalar(8e3F)})
      .RunAll(0);
  const Handle summary = context_.Run("ScalarSummary", {Text("raw"), Scalar(1.0F)});
  Op(context_, "WriteRawProtoSummary", {writer, step, summary}).RunAll(0);
  Op(context_, "WriteGraphSummary", {writer, step, Text("\n\6\n\4node")}).RunAll(0);
  Op(context_, "ImportEvent", {writer, Text("\x1a\5other")}).RunAll(0);
  for (const char* op : {"WriteRawProtoSummary", "WriteGraphSummary"})
    EXPECT_THAT(context_.Try(op, {writer, step, Text("\xff")}), IsInvalid());
  EXPECT_THAT(Read(Files().at(0)),
              AllOf(HasSubstr("i/image/0"), HasSubstr("PNG"), HasSubstr("a/audio/0"),
                    HasSubstr("WAVE"), HasSubstr(TextOf(summary)),
                    HasSubstr("\x10\7\x22\x08\n\6\n\4node"), HasSubstr("\x1a\5other")));
}

TEST_F(FileTest, TimestampsCountSeconds) {
  EXPECT_NEAR(context_.Run("Timestamp", {}).values<double>().at(0), time(nullptr), 60);
}

TEST_F(FileTest, PrintStopsAfterTheFirstCalls) {
  testing::internal::CaptureStderr();
  for (const float value : {1.0F, 2.0F, 3.0F}) {
    Op print(context_, "Print", {Scalar(value)});
    print.InputList({Repeat(value, 4), Text("a")}).String("message", "x: ").Int("first_n", 2);
    EXPECT_THAT(print.Run().values(), ElementsAre(value));
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "x: [1 1 1...][a]\nx: [2 2 2...][a]\n");
}

TEST_F(FileTest, SummariesAreRecordsOfAnEventFile) {
  const Handle writer = Op(context_, "SummaryWriter").String("shared_name", "w").Run();
  const Handle step = Scalar<int64_t>(7);
  Op scalar(context_, "WriteScalarSummary", {writer, step, Text("loss"), Scalar(1.0F)});
  EXPECT_THAT(scalar.Try(), HasCode(TF_NOT_FOUND));
  const Handle same = Op(context_, "SummaryWriter").String("shared_name", "w").Run();
  Op(context_, "CreateSummaryFileWriter", {same, Text(folder_), Scalar(9), Scalar(9), Text(".v2")})
      .RunAll(0);
  Op(context_, "WriteScalarSummary", {writer, step, Text("loss"), Scalar(1.0F)}).RunAll(0);
  const auto histogram = [&](float value) {
    return context_.Try("WriteHistogramSummary", {writer, step, Text("spread"), Repeat(value, 3)});
  };
  EXPECT_THAT(histogram(NAN), IsInvalid());
  EXPECT_THAT(histogram(2), IsOk());
  EXPECT_THAT(context_.Try("CloseSummaryWriter", {writer}), IsOk());
  EXPECT_THAT(context_.Try("FlushSummaryWriter", {writer}), HasCode(TF_NOT_FOUND));

  ASSERT_THAT(Files(), ElementsAre(testing::Property(&fs::path::extension, ".v2")));
  // The first record's length and its checksum, the version, and the scalar's step, tag and value.
  EXPECT_THAT(
      Read(Files()[0]),
      AllOf(testing::StartsWith("\x18\0\0\0\0\0\0\0\xa3\x7f\x4b\x22"s), HasSubstr("brain.Event:2"),
            HasSubstr("\x10\7\x2a\x0d\n\x0b\n\4loss\x15\0\0\x80\x3f"s), HasSubstr("spread")));
}

}  // namespace
}  // namespace keen::test

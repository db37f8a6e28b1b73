// Strings, files and summaries.
#include <unistd.h>

#include <filesystem>

#include "unittests/data/strings.h"

namespace keen::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

TEST(StringTest, AddAndComparisonsBroadcast) {
  const Context context;
  const std::string long_text(40, 'x');
  const Handle column = Strings({"a", long_text}, {2, 1});
  const Handle row = Strings({"", "a"});
  EXPECT_THAT(TextsOf(context.Run("Add", {column, row})),
              ElementsAre("a", "aa", long_text, long_text + "a"));
  EXPECT_THAT(context.Run("Equal", {column, row}).values<uint8_t>(), ElementsAre(0, 1, 0, 0));
  EXPECT_THAT(context.Run("NotEqual", {row, Text("a\0"s)}).values<uint8_t>(), ElementsAre(1, 1));
}

TEST(StringTest, JoinsAndMeasures) {
  const Context context;
  const Handle words = Strings({"é", "ab"});
  const auto join = [&](const Handle& other) {
    return Op(context, "StringJoin").InputList({other, words}).String("separator", "-");
  };
  EXPECT_THAT(TextsOf(join(Text("x")).Run()), ElementsAre("x-é", "x-ab"));
  EXPECT_THAT(join(Strings({"x"})).Try(), IsInvalid());
  Op length(context, "StringLength", {words});
  EXPECT_THAT(length.String("unit", "UTF8_CHAR").Run().values<int32_t>(), ElementsAre(1, 2));
}

TEST(StringTest, ReplacesMatches) {
  const Context context;
  const Handle text = Text("a1b22");
  EXPECT_EQ(TextOf(context.Run("RegexReplace", {text, Text("(\\d+)"), Text("<\\1>")})),
            "a<1>b<22>");
  Op first(context, "StaticRegexReplace", {text});
  first.String("pattern", "\\d").String("rewrite", "").Bool("replace_global", false);
  EXPECT_EQ(TextOf(first.Run()), "ab22");
  testing::internal::CaptureStderr();
  EXPECT_THAT(context.Try("RegexReplace", {text, Text("("), Text("")}), IsInvalid());
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(StringTest, Base64IsWebSafe) {
  const Context context;
  EXPECT_EQ(TextOf(Op(context, "EncodeBase64", {Text("\xff\xef")}).Bool("pad", true).Run()),
            "_-8=");
  EXPECT_THAT(TextsOf(context.Run("DecodeBase64", {Strings({"_-8=", "_-8"})})), Each("\xff\xef"s));
  for (const char* text : {"/+8=", "_- 8", "A"}) {
    EXPECT_THAT(context.Try("DecodeBase64", {Text(text)}), IsInvalid()) << text;
  }
}

TEST(StringTest, FormatsNumbers) {
  const Context context;
  Op fixed(context, "AsString", {Vector<float>({-1.5, 2})});
  EXPECT_THAT(TextsOf(fixed.Int("precision", 1).Int("width", 5).String("fill", "0").Run()),
              ElementsAre("-01.5", "002.0"));
  EXPECT_THAT(Op(context, "AsString", {Scalar(1)}).String("fill", "n").Try(), IsInvalid());

  const auto format = [&](const std::string& pattern) {
    return Op(context, "StringFormat")
        .InputList({Array<int32_t>({1, 2, 3, 4, 5, 6, 7, 8, 9}, {3, 3}), Text("a")})
        .String("template", pattern)
        .Int("summarize", 1);
  };
  EXPECT_EQ(TextOf(format("%s %d %s").Run()), "[[1 ... 3]\n ...\n [7 ... 9]] %d \"a\"");
  EXPECT_THAT(format("%s").Try(), IsInvalid());
}

TEST(StringTest, PrintsWhenAsked) {
  const Context context;
  testing::internal::CaptureStderr();
  Op(context, "PrintV2", {Text("100%s")}).RunAll(0);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "100%s\n");
}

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

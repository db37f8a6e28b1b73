// The ops on strings.
#include "unittests/host_ops/strings.h"

namespace keen::test {
namespace {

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

TEST(StringTest, ACharacterThatIsCutShortAtTheEndIsReplaced) {
  const Context context;
  const Handle texts = Strings({"a\xe2\x82", "é\xf0\xf0\xf0", "z\xfc"});
  Op decode(context, "UnicodeDecode", {texts});
  const Handles decoded = decode.String("input_encoding", "UTF-8").RunAll(2);
  EXPECT_THAT(decoded.at(0).values<int64_t>(), ElementsAre(0, 2, 6, 8));
  EXPECT_THAT(decoded.at(1).values<int32_t>(),
              ElementsAre(0x61, 0xfffd, 0xe9, 0xfffd, 0xfffd, 0xfffd, 0x7a, 0xfffd));
  Op upper(context, "StringUpper", {Text("a\xe2\x82")});
  EXPECT_EQ(TextOf(upper.String("encoding", "utf-8").Run()), "A\xef\xbf\xbd");
}

TEST(StringTest, ACaseChangeKnowsTheContextAndMayChangeTheLength) {
  const Context context;
  const auto change = [&](const char* op, const char* encoding, const std::string& text) {
    return TextOf(Op(context, op, {Text(text)}).String("encoding", encoding).Run());
  };
  EXPECT_EQ(change("StringUpper", "utf-8", "straße ﬁn"), "STRASSE FIN");
  EXPECT_EQ(change("StringLower", "utf-8", "ΟΔΟΣ ΣΟΦΟΣ İ"), "οδος σοφος i\u0307");
  EXPECT_EQ(change("StringUpper", "", "straße"), "STRAßE");
}

TEST(StringTest, OtherEncodingsThanUtf8AreKnown) {
  const Context context;
  const auto decode = [&](const char* encoding, const std::string& text) {
    return Op(context, "UnicodeDecode", {Text(text)}).String("input_encoding", encoding);
  };
  EXPECT_THAT(decode("ISO-8859-1", "a\xe9").RunAll(2).at(1).values<int32_t>(),
              ElementsAre(0x61, 0xe9));
  EXPECT_THAT(decode("UTF-16-BE", "\xd8\x3d\xde\0"s).RunAll(2).at(1).values<int32_t>(),
              ElementsAre(0x1f600));
  for (const char* unknown : {"", "UTF-9", "../UTF-8"})
    EXPECT_THAT(decode(unknown, "a").Try(2), AllOf(IsInvalid(), Says("input_encoding")));
  Op encode(context, "UnicodeEncode", {Vector<int32_t>({0x1f600}), Vector<int64_t>({0, 1})});
  EXPECT_EQ(TextOf(encode.String("output_encoding", "UTF-16-BE").Run()), "\xd8\x3d\xde\0"s);
}

TEST(StringTest, ScatterNdJoinsTheUpdatesOfOneIndex) {
  const Handle scattered = Context().Run(
      "ScatterNd",
      {Array<int32_t>({2, 0, 2}, {3, 1}), Strings({"a", "b", "c"}), Vector<int32_t>({3})});
  EXPECT_THAT(TextsOf(scattered), ElementsAre("b", "", "ac"));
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

// In a process of its own, since a listener cannot be removed.
TEST(StringDeathTest, ListenersTakeWhatWouldBePrinted) {
  const auto print = [] {
    TF_RegisterLogListener([](const char* message) { std::fprintf(stderr, "<%s>", message); });
    Op(Context(), "PrintV2", {Text("a")}).String("end", "!").RunAll(0);
    _exit(0);
  };
  EXPECT_EXIT(print(), testing::ExitedWithCode(0), "^<a!>$");
}

}  // namespace
}  // namespace keen::test

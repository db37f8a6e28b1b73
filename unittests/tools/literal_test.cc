#include "tools/keen-run/literal.h"

#include <cmath>

#include "unittests/common/host_tensors.h"

namespace keen::tools {
namespace {

TEST(Literal, ListsAreRowMajorAndMayHaveSpacesAndTrailingCommas) {
  EXPECT_THAT(NumbersOf(ParseLiteral(" [[1, 2.5],\r\n [-3e1, +.5,],] ", {kF32, {2, 2}})),
              ElementsAre(1, 2.5, -30, 0.5));
}

TEST(Literal, HasTheShapeOfItsFirstLists) {
  EXPECT_THAT(ShapeOfLiteral(" [[1, 20, 3,], [4, 5, 6],]"), ElementsAre(2, 3));
  EXPECT_THAT(ShapeOfLiteral("[[], []]"), ElementsAre(2, 0));
  EXPECT_THAT(ShapeOfLiteral("7]]"), IsEmpty());
}

TEST(Literal, OneElementFillsAnyShape) {
  EXPECT_THAT(NumbersOf(ParseLiteral("0.5", {kBF16, {3}})), ElementsAre(0.5, 0.5, 0.5));
  EXPECT_THAT(NumbersOf(ParseLiteral("-7", {kI16, {}})), ElementsAre(-7));
}

TEST(Literal, TensorsWithoutElements) {
  for (const char* text : {"[]", "[[], []]", "1"})
    EXPECT_THAT(NumbersOf(ParseLiteral(text, {kF32, {2, 0}})), IsEmpty());
}

TEST(Literal, WordsHaveAnyCase) {
  EXPECT_THAT(NumbersOf(ParseLiteral("[true, False, 1]", {kBool, {3}})), ElementsAre(1, 0, 1));
  EXPECT_THAT(NumbersOf(ParseLiteral("[NaN, inf, -Infinity]", {kF16, {3}})),
              ElementsAre(testing::IsNan(), INFINITY, -INFINITY));
}

TEST(Literal, ShapeErrorsSayWhatWasExpected) {
  const auto error = [](const char* text) { return ErrorOf(ParseLiteral(text, {kI32, {1, 2}})); };
  EXPECT_EQ(error("[[1]]"), "a list for axis 1 has length 1; expected 2");
  EXPECT_EQ(error("[]"), "a list for axis 0 has length 0; expected 1");
  EXPECT_EQ(error("[1,2]"), "found \"1,2]\"; expected a list for axis 1");
  EXPECT_EQ(error("[[[1]]]"), "found \"[1]]]\"; expected an element");
  EXPECT_EQ(error("[[1 2]]"), "found \"2]]\"; expected \",\" or \"]\"");
  EXPECT_EQ(error("[[1,2]"), "found the end; expected \",\" or \"]\"");
  EXPECT_EQ(error("1,5"), "found \",5\"; expected the end");
  EXPECT_EQ(error(""), "found the end; expected an element");
}

TEST(Element, IntegersAreExactAndInRange) {
  EXPECT_EQ(*ParseElement("18446744073709551615", kU64), UINT64_MAX);
  EXPECT_EQ(*ParseElement("-9223372036854775807", kI64), 0x8000000000000001);
  EXPECT_EQ(*ParseElement("-128", kI8), 0x80);
  EXPECT_EQ(ErrorOf(ParseElement("128", kI8)),
            "found \"128\"; expected an integer from -128 to 127");
  for (const char* text : {"-1", "1.5", "nan", "true"}) EXPECT_FALSE(ParseElement(text, kU8).ok());
}

TEST(Element, FloatsRoundOnce) {
  // Just above a tie, which rounding to f32 first would turn into one.
  EXPECT_EQ(*ParseElement("1.00048828125001", kF16), 0x3c01);
  EXPECT_EQ(*ParseElement("-0", kF32), 0x80000000);
  EXPECT_EQ(*ParseElement("1e-45", kF32), 1);
  EXPECT_EQ(*ParseElement("1e-60", kF32), 0);
}

TEST(Element, BadFloatsAreRefused) {
  EXPECT_EQ(ErrorOf(ParseElement("70000", kF16)), "70000 is beyond the range of f16");
  for (const char* text : {"", "-", ".", "1e", "1e+", "1.2.3", "1f", "0x", "true", "+-1", "++1"})
    EXPECT_FALSE(ParseElement(text, kF32).ok()) << text;
}

}  // namespace
}  // namespace keen::tools

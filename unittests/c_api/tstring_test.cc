#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ostream>
#include <string>
#include <string_view>

#include "tensorflow/core/platform/ctstring.h"

namespace {

using namespace std::string_view_literals;

constexpr std::string_view kShort = "a\0b"sv;
constexpr std::string_view kLong = "too long to fit in the cell,\0 with a NUL"sv;

// A string with room behind it for the bytes of the offset form.
struct Cell {
  Cell() { TF_TString_Init(&str); }
  Cell(const Cell&) = delete;
  Cell& operator=(const Cell&) = delete;
  ~Cell() { TF_TString_Dealloc(&str); }

  void Copy(std::string_view text) { TF_TString_Copy(&str, text.data(), text.size()); }
  void View(std::string_view text) { TF_TString_AssignView(&str, text.data(), text.size()); }
  void Offset(std::string_view text) {
    TF_TString_Dealloc(&str);
    text.copy(tail, sizeof tail);
    str.u.offset = {static_cast<uint32_t>(text.size() << 2 | TF_TSTR_OFFSET), sizeof str, 0};
  }

  TF_TString_Type type() const { return TF_TString_GetType(&str); }
  const char* data() const { return TF_TString_GetDataPointer(&str); }
  size_t size() const { return TF_TString_GetSize(&str); }
  size_t capacity() const { return TF_TString_GetCapacity(&str); }
  std::string text() const { return {data(), size()}; }

  TF_TString str;
  char tail[64] = {};
};

TEST(TStringTest, InitMakesAnEmptySmallString) {
  Cell cell;
  std::memset(&cell.str, 0xff, sizeof cell.str);
  TF_TString_Init(&cell.str);
  EXPECT_EQ(cell.type(), TF_TSTR_SMALL);
  EXPECT_EQ(cell.size(), 0u);
  EXPECT_EQ(cell.capacity(), 22u);
  EXPECT_STREQ(cell.data(), "");
}

TEST(TStringTest, SmallLayoutHoldsUpTo22Bytes) {
  Cell cell;
  cell.Copy(std::string(22, 'x'));
  EXPECT_EQ(cell.str.u.raw.raw[0], 22 << 2);
  EXPECT_EQ(cell.str.u.raw.raw[1], 'x');
  EXPECT_EQ(cell.str.u.raw.raw[23], 0);
}

TEST(TStringTest, LargeLayoutStartsAt23Bytes) {
  Cell cell;
  cell.Copy(std::string(23, 'x'));
  EXPECT_EQ(cell.str.u.large.size, 23u << 2 | 1);
  EXPECT_EQ(cell.str.u.large.cap, 31u);
  EXPECT_EQ(cell.str.u.large.ptr, std::string(23, 'x'));
}

TEST(TStringTest, ViewsAndOffsetsBorrowTheirBytes) {
  Cell view, offset;
  view.View(kLong);
  offset.Offset(kLong);
  EXPECT_EQ(view.str.u.view.size, kLong.size() << 2 | 3);
  EXPECT_EQ(view.data(), &kLong.front());
  EXPECT_EQ(offset.data(), offset.tail);
  EXPECT_EQ(view.capacity(), 0u);
  EXPECT_EQ(offset.capacity(), 0u);
}

TEST(TStringTest, DeallocEmptiesOnlyALargeString) {
  Cell small, large;
  small.Copy(kShort);
  large.Copy(kLong);
  TF_TString_Dealloc(&small.str);
  TF_TString_Dealloc(&large.str);
  EXPECT_EQ(small.text(), kShort);
  EXPECT_EQ(large.text(), "");
}

TEST(TStringTest, EmptyInputMayBeNull) {
  Cell cell;
  TF_TString_Copy(&cell.str, nullptr, 0);
  TF_TString_AppendN(&cell.str, nullptr, 0);
  TF_TString_AssignView(&cell.str, nullptr, 0);
  TF_TString_Reserve(&cell.str, 100);
  EXPECT_EQ(cell.text(), "");
}

TEST(TStringTest, CopyMayReadItsOwnBytes) {
  Cell cell;
  cell.Copy(kLong);
  cell.Copy({cell.data() + 1, cell.size() - 1});
  EXPECT_EQ(cell.text(), kLong.substr(1));
}

TEST(TStringTest, AppendingGrowsGeometrically) {
  Cell cell;
  int growths = 0;
  for (int i = 0; i < 10000; ++i) {
    const size_t before = cell.capacity();
    TF_TString_AppendN(&cell.str, "x", 1);
    growths += cell.capacity() != before;
  }
  EXPECT_EQ(cell.text(), std::string(10000, 'x'));
  EXPECT_LE(growths, 10);
}

TEST(TStringTest, ShrinkingFarReturnsMemory) {
  Cell cell;
  TF_TString_Resize(&cell.str, 1000, 'x');
  TF_TString_ResizeUninitialized(&cell.str, 30);
  EXPECT_EQ(cell.text(), std::string(30, 'x'));
  EXPECT_LT(cell.capacity(), 1000u);
}

struct Form {
  const char* name;
  void (Cell::*set)(std::string_view);
  std::string_view text;
  TF_TString_Type type;
};

class TStringFormTest : public testing::TestWithParam<Form> {
 protected:
  TStringFormTest() { Reset(); }
  void Reset() { (cell_.*GetParam().set)(text_); }
  bool borrows() const { return GetParam().set != &Cell::Copy; }

  const std::string text_{GetParam().text};
  Cell cell_;
};

TEST_P(TStringFormTest, ReadsBack) {
  EXPECT_EQ(cell_.type(), GetParam().type);
  EXPECT_EQ(cell_.text(), text_);
}

TEST_P(TStringFormTest, ResizeKeepsThePrefixAndFillsTheRest) {
  for (size_t size : {0, 2, 22, 23, 31, 32, 500}) {
    Reset();
    std::string expected = text_;
    expected.resize(size, '.');
    const char* bytes = TF_TString_Resize(&cell_.str, size, '.');
    EXPECT_EQ(bytes, cell_.data());
    EXPECT_EQ(cell_.text(), expected);
    EXPECT_EQ(cell_.data()[size], '\0');
    EXPECT_EQ(cell_.type(), size <= 22 ? TF_TSTR_SMALL : TF_TSTR_LARGE);
  }
}

TEST_P(TStringFormTest, WritingLeavesBorrowedBytesAlone) {
  const char* before = cell_.data();
  TF_TString_GetMutableDataPointer(&cell_.str)[0] = '!';
  EXPECT_EQ(cell_.text(), "!" + text_.substr(1));
  EXPECT_EQ(before[0], borrows() ? text_[0] : '!');
}

TEST_P(TStringFormTest, ReserveKeepsTheValue) {
  for (size_t capacity : {23, 200}) {
    TF_TString_Reserve(&cell_.str, capacity);
    EXPECT_GE(cell_.capacity(), capacity);
    EXPECT_EQ(cell_.text(), text_);
  }
}

TEST_P(TStringFormTest, AppendJoins) {
  Cell suffix;
  suffix.View(kShort);
  TF_TString_Append(&cell_.str, &suffix.str);
  EXPECT_EQ(cell_.text(), text_ + suffix.text());
}

TEST_P(TStringFormTest, AssignSharesOnlyBorrowedBytes) {
  Cell other;
  other.Copy(kLong);
  TF_TString_Assign(&other.str, &cell_.str);
  EXPECT_EQ(other.text(), text_);
  EXPECT_EQ(other.type(), borrows() ? TF_TSTR_VIEW : GetParam().type);
  EXPECT_EQ(other.data() == cell_.data(), borrows());
}

TEST_P(TStringFormTest, MoveCopiesOnlySmallStrings) {
  Cell other;
  other.Copy(kLong);
  const char* before = cell_.data();
  TF_TString_Move(&other.str, &cell_.str);
  EXPECT_EQ(other.text(), text_);
  EXPECT_EQ(other.data() != before, GetParam().type == TF_TSTR_SMALL);
  EXPECT_NE(cell_.type(), TF_TSTR_LARGE);
}

TEST_P(TStringFormTest, AssignAndMoveToItselfDoNothing) {
  TF_TString_Assign(&cell_.str, &cell_.str);
  TF_TString_Move(&cell_.str, &cell_.str);
  EXPECT_EQ(cell_.type(), GetParam().type);
  EXPECT_EQ(cell_.text(), text_);
}

TEST_P(TStringFormTest, ImpossibleSizeChangesNothing) {
  const volatile size_t size = SIZE_MAX;  // GCC warns about a bound that it can see.
  EXPECT_EQ(TF_TString_Resize(&cell_.str, size, '.'), nullptr);
  TF_TString_Reserve(&cell_.str, size);
  TF_TString_AppendN(&cell_.str, "x", size);
  TF_TString_Copy(&cell_.str, "x", size);
  EXPECT_EQ(cell_.type(), GetParam().type);
  EXPECT_EQ(cell_.text(), text_);
}

constexpr Form kForms[] = {
    {"Small", &Cell::Copy, kShort, TF_TSTR_SMALL},
    {"Large", &Cell::Copy, kLong, TF_TSTR_LARGE},
    {"ShortView", &Cell::View, kShort, TF_TSTR_VIEW},
    {"LongView", &Cell::View, kLong, TF_TSTR_VIEW},
    {"ShortOffset", &Cell::Offset, kShort, TF_TSTR_OFFSET},
    {"LongOffset", &Cell::Offset, kLong, TF_TSTR_OFFSET},
};

void PrintTo(const Form& form, std::ostream* out) { *out << form.name; }

INSTANTIATE_TEST_SUITE_P(Forms, TStringFormTest, testing::ValuesIn(kForms),
                         testing::PrintToStringParamName());

}  // namespace

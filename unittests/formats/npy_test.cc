#include "lib/formats/tensor_files/npy.h"

#include "lib/support/format_tensor.h"
#include "unittests/common/host_tensors.h"

namespace keen::tensor_files {
namespace {

using namespace std::string_literals;

std::string Header(absl::string_view descr, absl::string_view shape, bool is_fortran = false) {
  return absl::StrCat("{'descr': ", descr, ", 'fortran_order': ", is_fortran ? "True" : "False",
                      ", 'shape': ", shape, ", }  \n");
}

std::string File(const std::string& header, const std::string& data, char version = 1) {
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size());
  return "\x93NUMPY"s + version + '\0' + length + header + data;
}

absl::StatusOr<HostTensor> ParseAs(const std::string& file, const TensorType& type) {
  absl::StatusOr<HostTensor> tensor = ParseNpy(file);
  if (tensor.ok()) EXPECT_EQ(tensor->type, type);
  return tensor;
}

std::string Written(const HostTensor& tensor) {
  const EncodedNpy encoded = *EncodeNpy(tensor);
  return absl::StrCat(encoded.header, encoded.data());
}

TEST(Npy, ReadsEachVersion) {
  for (const char version : {1, 2, 3}) {
    EXPECT_THAT(NumbersOf(ParseAs(File(Header("'|i1'", "(2,)"), "\1\xff", version), {kI8, {2}})),
                ElementsAre(1, -1));
  }
}

TEST(Npy, ReadsBigEndianInFortranOrder) {
  const std::string file = File(Header("'>u2'", "(2, 3)", true), "\0\1\0\4\0\2\0\5\0\3\1\0"s);
  EXPECT_THAT(NumbersOf(ParseAs(file, {kU16, {2, 3}})), ElementsAre(1, 2, 3, 4, 5, 256));
}

TEST(Npy, ReadsScalarsAndEmptyArrays) {
  EXPECT_THAT(NumbersOf(ParseAs(File(Header("'<f2'", "()"), "\0\x3c"s), {kF16, {}})),
              ElementsAre(1));
  EXPECT_THAT(NumbersOf(ParseAs(File(Header("'<f8'", "(0, 3)", true), ""), {kF64, {0, 3}})),
              IsEmpty());
}

TEST(Npy, ReadsTheHeadersOfOtherWriters) {
  const std::string header = R"({"shape":(1L,1L),"fortran_order":False,"descr":"<u1"})";
  EXPECT_THAT(NumbersOf(ParseAs(File(header, "\7"), {kU8, {1, 1}})), ElementsAre(7));
}

TEST(Npy, ReadsBytesAndStrAsStrings) {
  const auto text = [](const std::string& file) { return FormatTensor(*ParseNpy(file), false); };
  EXPECT_EQ(text(File(Header("'|S2'", "(2,)"), "a\0bc"s)), R"([ "a", "bc"])");
  EXPECT_EQ(text(File(Header("'>U2'", "()"), "\0\0\0\xe9\0\0\0\0"s)), "\"\xc3\xa9\"");
  EXPECT_EQ(text(File(Header("'|S1'", "(2, 2)", true), "abcd")),
            "[[\"a\", \"c\"],\n [\"b\", \"d\"]]");
  EXPECT_EQ(text(Written(*ParseNpy(File(Header("'<U1'", "(1,)"), "x\0\0\0"s)))), R"(["x"])");
  EXPECT_EQ(ErrorOf(ParseNpy(File(Header("'<U1'", "()"), "\xff\xff\xff\xff"))),
            "has a string that is not Unicode");
}

TEST(Npy, SwapsEachPartOfAComplexNumber) {
  const std::string file =
      File(Header("'>c8'", "(1, 2)", true), "\x3f\x80\0\0\xc0\0\0\0"s + std::string(8, 0));
  EXPECT_EQ(FormatTensor(*ParseNpy(file), false), "[[1-2j, 0+0j]]");
}

TEST(Npy, EveryTrueBecomesOne) {
  EXPECT_EQ(ParseNpy(File(Header("'|b1'", "()"), "\xfe"))->data()[0], 1);
}

TEST(Npy, AHugeShapeIsRefusedBeforeAnyAllocation) {
  EXPECT_THAT(ErrorOf(ParseNpy(File(Header("'<U999999'", "(1000000000000000,)"), ""))),
              testing::HasSubstr("has 0 bytes of data"));
}

TEST(Npy, ErrorsSayWhatWasExpected) {
  const auto error = [](const std::string& file) { return ErrorOf(ParseNpy(file)); };
  EXPECT_EQ(error(File(Header("'<m8'", "(1,)"), "")),
            R"(holds timedeltas ("m8"); expected numbers, bytes or str)");
  EXPECT_EQ(error(File(Header("'<f4'", "(1,)"), "123")),
            "is cut short: it has 3 bytes of data; expected 4");
  EXPECT_EQ(error("\x93NUMPY\2\0\xff\xff\xff\xff"s),
            "has a header of 4294967295 bytes; the limit is 1048576");
  EXPECT_EQ(error(File(Header("'<f4'", "(1,)"), "12345")), "has 5 bytes of data; expected 4");
  EXPECT_EQ(error(File(Header("[('a', '<f4')]", "(1,)"), "")),
            "holds a structured array; expected plain numbers");
  EXPECT_EQ(error(File("", "", 4)), "has format version 4; expected 1, 2 or 3");
  EXPECT_THAT(error(File("{'descr': '<f4'}", "")), testing::HasSubstr("damaged header"));
  EXPECT_THAT(error("PK\3\4"), testing::HasSubstr(".npz"));
}

TEST(Npy, EveryTruncationAndEveryDamagedHeaderByteIsAnError) {
  const std::string header = Header("'<i2'", "(2,)");
  const std::string file = File(header, "1234");
  for (size_t size = 0; size < file.size(); ++size)
    EXPECT_FALSE(ParseNpy(file.substr(0, size)).ok()) << size;
  for (size_t at = 0; at < header.size(); ++at) {
    const std::string damaged = std::string(header).replace(at, 1, "\xff");
    EXPECT_FALSE(ParseNpy(File(damaged, "1234")).ok()) << damaged;
  }
}

TEST(Npy, WhatIsWrittenIsAlignedAndReadsBack) {
  for (const DType dtype : {kBool, kI8, kU32, kI64, kF16, kBF16, kF64}) {
    const TensorType type{dtype, {3}};
    const std::string file = Written(*HostTensor::FromValues<int>(type, {1, 0, 1}));
    EXPECT_EQ((file.size() - type.byte_size()) % 64, 0);
    EXPECT_THAT(NumbersOf(ParseAs(file, type)), ElementsAre(1, 0, 1));
  }
}

}  // namespace
}  // namespace keen::tensor_files

#include <cmath>

#include "lib/support/format_tensor.h"
#include "tools/keen-run/literal.h"
#include "unittests/common/host_tensors.h"

namespace keen::tools {
namespace {

std::string Reprint(absl::string_view text, const TensorType& type, bool summarise = true) {
  return FormatTensor(*ParseLiteral(text, type), summarise);
}

TEST(Print, FloatsHaveTheFewestDigitsOfTheirType) {
  EXPECT_EQ(Reprint("3.14159265358979323", {kF64, {}}), "3.141592653589793");
  EXPECT_EQ(Reprint("3.14159265358979323", {kF32, {}}), "3.1415927");
  EXPECT_EQ(Reprint("3.14159265358979323", {kF16, {}}), "3.14");
  EXPECT_EQ(Reprint("0.1", {kBF16, {}}), "0.1");
  // At a power of two, the nearest decimal of this length belongs to the neighbour below.
  EXPECT_EQ(Reprint("0.015625", {kF16, {}}), "0.01563");
}

TEST(Print, EveryHalfReadsBack) {
  for (const DType dtype : {kF16, kBF16}) {
    const HostTensor tensor = *HostTensor::Allocate({dtype, {}});
    for (int bits = 0; bits <= UINT16_MAX; ++bits) {
      *tensor.data<uint16_t>() = bits;
      if (std::isnan(tensor.At<double>(0))) continue;
      ASSERT_EQ(*ParseElement(FormatElement(tensor, 0), dtype), bits);
    }
  }
}

TEST(Print, ColumnsAlignAndMatricesStandApart) {
  EXPECT_EQ(Reprint("[[[1,-2],[3,4]],[[5,6],[7,8]]]", {kI8, {2, 2, 2}}),
            "[[[ 1, -2],\n  [ 3,  4]],\n\n [[ 5,  6],\n  [ 7,  8]]]");
}

TEST(Print, LargeTensorsAreSummarisedOnRequest) {
  const TensorType type{kU8, {1001}};
  EXPECT_EQ(Reprint("7", type), "[7, 7, 7, ..., 7, 7, 7]");
  EXPECT_EQ(NumbersOf(ParseLiteral(Reprint("7", type, /*summarise=*/false), type)).size(), 1001);
}

}  // namespace
}  // namespace keen::tools

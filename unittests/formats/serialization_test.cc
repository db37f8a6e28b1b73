#include "lib/formats/serialization/attr_proto.h"
#include "lib/formats/serialization/op_def_proto.h"
#include "lib/formats/serialization/wire.h"
#include "lib/support/string_elements.h"
#include "unittests/ops/testing.h"

namespace keen::ops {
namespace {

using namespace std::string_literals;

proto::TensorProto Declare(DType dtype, const Dims& shape) {
  proto::TensorProto message;
  message.set_dtype(static_cast<int>(dtype));
  *message.mutable_tensor_shape() = ToProto(PartialShape{true, shape});
  return message;
}

TEST(Wire, KeepsUnknownFieldsAndTextThatIsNotUtf8) {
  const std::string bytes = "\x0a\x01\xff\x12\x07\x0a\x01\xfe\x12\x02\x18\x05\xf8\x01\x07";
  testing::internal::CaptureStderr();
  EXPECT_EQ(*Serialize(*Parse<proto::NameAttrList>(bytes)), bytes);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(Wire, SortsMaps) {
  proto::NameAttrList forward;
  proto::NameAttrList backward;
  for (int i = 0; i < 20; ++i) {
    (*forward.mutable_attr())[absl::StrCat(i)].set_i(i);
    (*backward.mutable_attr())[absl::StrCat(19 - i)].set_i(19 - i);
  }
  EXPECT_EQ(*Serialize(forward), *Serialize(backward));
}

TEST(Wire, RefusesDamagedNullAndDeeplyNestedBytes) {
  EXPECT_THAT(Parse<proto::AttrValue>("\x12\x05x"), IsInvalid(HasSubstr("AttrValue")));
  EXPECT_THAT(Parse<proto::AttrValue>(nullptr, 3), IsInvalid(HasSubstr("null")));
  proto::FullTypeDef type;
  proto::FullTypeDef* leaf = &type;
  for (int depth = 0; depth < 200; ++depth) leaf = leaf->add_args();
  EXPECT_FALSE(Parse<proto::FullTypeDef>(*Serialize(type)).ok());
}

TEST(TensorProto, RoundTrips) {
  for (DType dtype : {kF32, kF16, kI8, kU64, kBool}) {
    const HostTensor tensor = *FromProto(*ToProto(MakeTensor({dtype, {1, 3}}, {1, 0, 1})));
    EXPECT_EQ(tensor.type, (TensorType{dtype, {1, 3}}));
    EXPECT_THAT(NumbersOf(tensor), ElementsAre(1, 0, 1));
  }
}

TEST(TensorProto, RepeatsTheLastElementOrZero) {
  proto::TensorProto integers = Declare(kI16, {4});
  EXPECT_THAT(NumbersOf(*FromProto(integers)), ElementsAre(0, 0, 0, 0));
  for (int value : {3, -7}) integers.add_int_val(value);
  EXPECT_THAT(NumbersOf(*FromProto(integers)), ElementsAre(3, -7, -7, -7));

  proto::TensorProto complex = Declare(kC64, {2});
  for (float part : {1.F, 2.F}) complex.add_scomplex_val(part);
  EXPECT_THAT(NumbersOf(*FromProto(complex)), ElementsAre(1, 2, 1, 2));

  proto::TensorProto halves = Declare(kF16, {2});
  halves.add_half_val(0x3e00);
  EXPECT_THAT(NumbersOf(*FromProto(halves)), ElementsAre(1.5, 1.5));
}

TEST(TensorProto, ReadsStringsInBothForms) {
  proto::TensorProto message = Declare(kString, {2});
  message.add_string_val("a\0b"s);
  EXPECT_EQ(StringAt(*FromProto(*ToProto(*FromProto(message))), 1), "a\0b"s);
  message.set_tensor_content("\x01\x02xyz");
  EXPECT_EQ(StringAt(*FromProto(message), 1), "yz");
  message.set_tensor_content("\x01\x03xyz");
  EXPECT_THAT(FromProto(message), IsInvalid(HasSubstr("tensor_content")));
}

TEST(TensorProto, RefusesWrongAndHugeSizes) {
  proto::TensorProto message = Declare(kF32, {2});
  message.set_tensor_content("abc");
  EXPECT_THAT(FromProto(message), IsInvalid(HasSubstr("3 bytes")));
  EXPECT_THAT(FromProto(Declare(kF32, {-1})), IsInvalid(HasSubstr("negative")));
  const auto too_large = FailsWith(absl::StatusCode::kResourceExhausted, HasSubstr("2 GB"));
  EXPECT_THAT(FromProto(Declare(kF32, {1 << 30})), too_large);
  message = Declare(kString, {1 << 20});
  message.add_string_val(std::string(4096, 'x'));
  EXPECT_THAT(FromProto(message), too_large);
}

TEST(AttrProto, RoundTripsEveryKind) {
  const HostTensor tensor = MakeTensor({kF32, {}}, {2});
  const auto function = std::make_shared<const NamedAttrs>(NamedAttrs{"f", {{"T", kI32}}});
  const PartialShape shape{true, {-1, 2}};
  for (const AttrValue& value : std::vector<AttrValue>{
           "s"s, int64_t{0}, 1.5F, false, kI32, shape, tensor, function, std::vector{"s"s}, Dims{1},
           std::vector{1.F}, std::vector{true}, std::vector{kF32}, std::vector{shape, {}},
           std::vector{tensor}, std::vector{function}}) {
    const proto::AttrValue message = *ToProto(value);
    EXPECT_EQ(TypeOf(message), TypeOf(value));
    EXPECT_EQ(FromProto(message)->index(), value.index());
    EXPECT_EQ(*Serialize(*ToProto(*FromProto(message))), *Serialize(message));
  }
}

TEST(AttrProto, TellsAPlaceholderFromAFault) {
  proto::AttrValue message;
  (*message.mutable_func()->mutable_attr())["T"].set_placeholder("U");
  EXPECT_THAT(FromProto(message), FailsWith(absl::StatusCode::kFailedPrecondition, HasSubstr("U")));
  message.mutable_list()->add_i(1);
  message.mutable_list()->add_f(1);
  EXPECT_THAT(FromProto(message), IsInvalid(HasSubstr("several kinds")));
}

TEST(OpDefProto, RoundTripsEveryOp) {
  OpRegistry registry;
  DefineTensorOps(registry);
  for (const OpDef& op : registry.ops()) {
    const proto::OpDef message = *ToProto(op);
    const absl::StatusOr<OpDef> read = FromProto(message);
    ASSERT_TRUE(read.ok()) << read.status();
    EXPECT_EQ(*Serialize(*ToProto(*read)), *Serialize(message)) << op.name;
  }
}

TEST(OpDefProto, RefusesWhatCouldNotBeBound) {
  const proto::OpDef pack = *ToProto(FindOp("Pack"));
  proto::OpDef message = pack;
  message.mutable_input_arg(0)->set_number_attr("T");
  EXPECT_THAT(FromProto(message), IsInvalid(HasSubstr("no attribute \"T\" of type int")));
  message = pack;
  message.mutable_attr(0)->set_type("float");
  EXPECT_THAT(FromProto(message), IsInvalid(HasSubstr("minimum")));
  message = pack;
  *message.add_attr() = pack.attr(0);
  EXPECT_THAT(FromProto(message), IsInvalid(HasSubstr("two attributes")));
}

}  // namespace
}  // namespace keen::ops

#include "lib/formats/text/schema.h"

#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/dynamic_message.h"

asm(R"(.pushsection .rodata
       .hidden keen_text_schema_begin, keen_text_schema_end
       .globl keen_text_schema_begin, keen_text_schema_end
       keen_text_schema_begin: .incbin ")" KEEN_TEXT_SCHEMA R"("
       keen_text_schema_end:
       .popsection)");
extern "C" [[gnu::visibility("hidden")]] const char keen_text_schema_begin[],
    keen_text_schema_end[];

namespace keen {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptorProto;

constexpr int kReferenceOffset = 100;

void AddReferenceTypes(pb::EnumDescriptorProto& dtypes) {
  for (int i = 1, count = dtypes.value_size(); i < count; ++i) {
    pb::EnumValueDescriptorProto& reference = *dtypes.add_value();
    reference.set_name(dtypes.value(i).name() + "_REF");
    reference.set_number(dtypes.value(i).number() + kReferenceOffset);
  }
}

void Adapt(Field& field) {
  const auto retype = [&](Field::Type type, const char* name) {
    field.set_type(type);
    field.set_type_name(name);
  };
  const bool is_int = field.type() == Field::TYPE_INT32;
  if (is_int && (field.name() == "dtype" || field.name() == "type")) {
    retype(Field::TYPE_ENUM, ".keen.proto.DataType");
  } else if (is_int && field.name() == "type_id") {
    retype(Field::TYPE_ENUM, ".keen.proto.FullTypeId");
  } else if (field.type_name().ends_with(".Any")) {
    retype(Field::TYPE_MESSAGE, ".google.protobuf.Any");
  } else if (field.type() == Field::TYPE_STRING) {
    field.set_type(Field::TYPE_BYTES);
  }
}

// A map becomes the list of its entries, which has the same bytes and is cheaper to fill.
void Adapt(pb::DescriptorProto& message) {
  message.clear_options();
  for (Field& field : *message.mutable_field()) Adapt(field);
  for (pb::DescriptorProto& nested : *message.mutable_nested_type()) Adapt(nested);
}

struct Schema {
  Schema() {
    pb::FileDescriptorSet files;
    files.ParseFromArray(keen_text_schema_begin,
                         static_cast<int>(keen_text_schema_end - keen_text_schema_begin));
    // The first two have what the others are made to refer to.
    const pb::FileDescriptorProto& any = files.file(0);
    pb::FileDescriptorProto& names = *files.mutable_file(1);
    AddReferenceTypes(*names.mutable_enum_type(0));
    pool.BuildFile(any);
    pool.BuildFile(names);
    for (int i = 2; i < files.file_size(); ++i) {
      pb::FileDescriptorProto& file = *files.mutable_file(i);
      file.clear_options();
      file.add_dependency(any.name());
      file.add_dependency(names.name());
      for (pb::DescriptorProto& message : *file.mutable_message_type()) Adapt(message);
      pool.BuildFile(file);
    }
  }

  pb::DescriptorPool pool;
  pb::DynamicMessageFactory factory;
};

}  // namespace

const pb::Message* TextPrototype(const std::string& name) {
  static Schema& schema = *new Schema;
  const pb::Descriptor* type = schema.pool.FindMessageTypeByName(name);
  return type != nullptr ? schema.factory.GetPrototype(type) : nullptr;
}

}  // namespace keen

// Tensors from lines of CSV, JSON, raw or compressed bytes and TensorProtos.
#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/strip.h"
#include "lib/formats/records/csv.h"
#include "lib/formats/records/inflate.h"
#include "lib/formats/records/json_example.h"
#include "lib/formats/serialization/tensor_proto.h"
#include "lib/formats/serialization/wire.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/string_call.h"
#include "lib/host_ops/strings/numbers.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/support/elements.h"
#include "lib/support/system_limits.h"
#include "lib/support/thread_pool.h"

namespace keen::host_ops {
namespace {

class CsvDecoder {
 public:
  explicit CsvDecoder(const HostCall& call)
      : records_(Input(call, 0)),
        missing_(call.signature.attr<std::string>("na_value")),
        selected_(call.signature.attr<Dims>("select_cols")) {
    const auto& delimiter = call.signature.attr<std::string>("field_delim");
    Require(delimiter.size() == 1, "field_delim is \"", delimiter, "\"; expected one byte");
    dialect_ = {delimiter[0], call.signature.attr<bool>("use_quote_delim")};
    for (const Tensor* input : call.inputs.subspan(1)) {
      Require(input->type.rank() <= 1 && input->type.element_count() <= 1, "the default of field ",
              defaults_.size(), " has shape ", input->type.shape, "; expected [], [0] or [1]");
      defaults_.push_back(Unwrap(input->Evaluate()));
      columns_.push_back(Allocate(input->type.dtype, records_.type.shape));
    }
    Require(selected_.empty() ||
                (selected_.size() == columns_.size() && selected_[0] >= 0 &&
                 std::ranges::adjacent_find(selected_, std::greater_equal()) == selected_.end()),
            "select_cols is ", selected_, "; expected ", columns_.size(), " rising positions");
  }

  const std::vector<HostTensor>& columns() const { return columns_; }

  void Decode(int64_t record) const {
    records::CsvReader reader(WithoutByteOrderMark(StringAt(records_, record)), dialect_);
    size_t count = 0;
    for (int64_t position = 0; reader.has_field(); ++position) {
      if (count == selected_.size() && count > 0) break;
      const absl::StatusOr<absl::string_view> field = reader.Next();
      if (!field.ok())
        RequireOk(
            WithContext(absl::StrCat("field ", position, " of record ", record), field.status()));
      if (!selected_.empty() && selected_[count] != position) continue;
      if (count < columns_.size()) Store(*field, count, record);
      ++count;
    }
    Require(count == columns_.size(), "record ", record, " has ", count, " fields; expected ",
            columns_.size());
  }

 private:
  // Spreadsheets start a file with one. TensorFlow keeps it in a string without quotes.
  absl::string_view WithoutByteOrderMark(absl::string_view record) const {
    const absl::string_view rest = absl::StripPrefix(record, "\xEF\xBB\xBF");
    const bool is_quoted = dialect_.has_quotes && absl::StartsWith(rest, "\"");
    return is_quoted || columns_[0].type.dtype != DType::kString ? rest : record;
  }

  void Store(absl::string_view field, size_t column, int64_t record) const {
    const HostTensor& values = columns_[column];
    if (field.empty() || field == missing_) {
      Require(defaults_[column].type.element_count() == 1, "field ", column, " of record ", record,
              " is missing, and has no default");
      SetElement(values, record, ElementAt(defaults_[column], 0));
    } else if (values.type.dtype == DType::kString) {
      SetString(values, record, field);
    } else if (!ParseNumber(field, values, record)) {
      ops::Fail(absl::StatusCode::kInvalidArgument, "field ", column, " of record ", record,
                " is \"", absl::CHexEscape(field.substr(0, 64)), "\"; expected ",
                values.type.dtype);
    }
  }

  const HostTensor records_;
  const std::string& missing_;
  const Dims& selected_;
  records::CsvDialect dialect_;
  std::vector<HostTensor> defaults_;
  std::vector<HostTensor> columns_;
};

void DecodeCsv(HostCall& call) {
  constexpr double kOperationsPerField = 64;
  const CsvDecoder decoder(call);
  const int64_t count = call.inputs[0]->type.element_count();
  const double operations = kOperationsPerField * static_cast<double>(decoder.columns().size());
  ParallelFor(count, GrainFor(operations),
              ThreadsFor(call, operations * static_cast<double>(count), count),
              [&](int64_t begin, int64_t end, int) {
                for (int64_t i = begin; i < end; ++i) decoder.Decode(i);
              });
  for (const HostTensor& column : decoder.columns()) call.Return(column);
}

// Each string is cut to `size` bytes, or filled with zeros, and read as a vector.
void ReturnRaw(HostCall& call, const HostTensor& strings, size_t size) {
  const DType dtype = call.signature.output_dtypes[0];
  const size_t width = ByteWidth(dtype);
  Require(size % width == 0, "a length of ", size, " bytes is no multiple of the ", width, " of ",
          dtype);
  Dims shape = strings.type.shape;
  shape.push_back(static_cast<int64_t>(size / width));
  const HostTensor values = Allocate(dtype, shape);
  for (int64_t i = 0, count = strings.type.element_count(); size != 0 && i < count; ++i) {
    char* row = values.data() + i * size;
    std::fill(row + StringAt(strings, i).copy(row, size), row + size, 0);
  }
  const absl::Span<char> bytes(values.data(), values.type.byte_size());
  if (dtype == DType::kBool) {
    for (char& byte : bytes) byte = byte != 0 ? 1 : 0;
  } else if (!call.signature.attr<bool>("little_endian")) {
    const size_t part = IsComplex(dtype) ? width / 2 : width;
    for (char* number = bytes.begin(); number != bytes.end(); number += part)
      std::reverse(number, number + part);
  }
  call.Return(values);
}

void DecodeRaw(HostCall& call) {
  const HostTensor strings = Input(call, 0);
  const int64_t count = strings.type.element_count();
  const size_t size = count == 0 ? 0 : StringAt(strings, 0).size();
  for (int64_t i = 1; i < count; ++i) {
    Require(StringAt(strings, i).size() == size, "string ", i, " has ", StringAt(strings, i).size(),
            " bytes; expected ", size, ", as the first has");
  }
  ReturnRaw(call, strings, size);
}

void DecodePaddedRaw(HostCall& call) {
  const int64_t size = Unwrap(call.IntegerInput(1));
  Require(size > 0, "fixed_length is ", size, "; expected at least 1");
  ReturnRaw(call, Input(call, 0), size);
}

void DecodeCompressed(HostCall& call) {
  const auto& type = call.signature.attr<std::string>("compression_type");
  if (type.empty()) return call.Return(Input(call, 0));
  Require(type == "ZLIB" || type == "GZIP", "compression_type is \"", type,
          "\"; expected none, ZLIB or GZIP");
  const auto format = type == "ZLIB" ? records::Compression::kZlib : records::Compression::kGzip;
  size_t room = MachineMemoryBytes() / 8;
  MapStrings(call, [&](absl::string_view bytes) {
    std::string result = Unwrap(records::Inflate(bytes, format, room));
    room -= result.size();
    return result;
  });
}

void DecodeJsonExample(HostCall& call) {
  MapStrings(call, [](absl::string_view json) { return Unwrap(records::ExampleFromJson(json)); });
}

void ParseTensor(HostCall& call) {
  const auto message = Unwrap(Parse<proto::TensorProto>(StringAt(Input(call, 0, 0, 0), 0)));
  const TensorType type = Unwrap(DeclaredType(message));
  Require(type.dtype == call.signature.output_dtypes[0], "the tensor is ", type, "; expected ",
          call.signature.output_dtypes[0]);
  call.Return(Unwrap(FromProto(message)));
}

void SerializeTensor(HostCall& call) {
  ReturnString(call, Unwrap(Serialize(Unwrap(ToProto(Input(call, 0))))));
}

}  // namespace
}  // namespace keen::host_ops

namespace keen {

void DefineDecodingOps(OpRegistry& registry) {
  using namespace host_ops;
  const auto define = [&](absl::string_view name) { return registry.Define(name).NoGradient(); };
  define("DecodeCSV")
      .Attr({.name = "OUT_TYPE",
             .kind = AttrKind::kType,
             .is_list = true,
             .allowed_dtypes = kIndexTypes | DType::kF32 | DType::kF64 | DType::kString,
             .minimum = 1})
      .Attr("field_delim", std::string(","))
      .Attr("use_quote_delim", true)
      .Attr("na_value", std::string())
      .Attr("select_cols", Dims{})
      .Input("records: string [...s]")
      .Input("record_defaults: OUT_TYPE")
      .Output("output: OUT_TYPE [...s]")
      .RunOnHost(Checked(DecodeCsv));
  constexpr DTypeSet kRawTypes = kRealTypes - DType::kU32 - DType::kU64;
  define("DecodeRaw")
      .Type("out_type", kRawTypes | kComplexTypes | DType::kBool)
      .Attr("little_endian", true)
      .Input("bytes: string [...s]")
      .Output("output: out_type [...s, ?]")
      .RunOnHost(Checked(DecodeRaw));
  define("DecodePaddedRaw")
      .Type("out_type", kRawTypes)
      .Attr("little_endian", true)
      .Input("input_bytes: string")
      .Input("fixed_length: i32")
      .Output("output: out_type")
      .Shapes([](ShapeContext& op) {
        const auto width = static_cast<int64_t>(ByteWidth(op.attr<DType>("out_type")));
        op.Return(Concatenated({op.shape(0), OfSizes({op.Int(1) / width})}));
      })
      .RunOnHost(Checked(DecodePaddedRaw));
  define("DecodeCompressed")
      .Attr("compression_type", std::string())
      .Input("bytes: string [...s]")
      .Output("output: string [...s]")
      .RunOnHost(Checked(DecodeCompressed));
  define("DecodeJSONExample")
      .Input("json_examples: string [...s]")
      .Output("binary_examples: string [...s]")
      .RunOnHost(Checked(DecodeJsonExample));
  define("ParseTensor")
      .Type("out_type")
      .Input("serialized: string")
      .Output("output: out_type [...]")
      .RunOnHost(Checked(ParseTensor));
  define("SerializeTensor")
      .Type("T")
      .Input("tensor: T")
      .Output("serialized: string []")
      .RunOnHost(Checked(SerializeTensor));
}

}  // namespace keen

// Ops that know the characters and the encodings of Unicode, through ICU.
#include <algorithm>

#include "absl/strings/ascii.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/row_splits.h"
#include "lib/host_ops/string_call.h"
#include "lib/ops/shapes/shape_context.h"
#include "unicode/locid.h"
#include "unicode/uchar.h"
#include "unicode/ucnv.h"
#include "unicode/unistr.h"
#include "unicode/uscript.h"

namespace keen::host_ops {
namespace {

// ICU counts in 32 bits, and a change of case can make a text three times as long.
constexpr size_t kMaxCasedBytes = size_t{1} << 29;

void ChangeCase(HostCall& call) {
  const bool lowers = call.signature.op->name == "StringLower";
  const auto& encoding = call.signature.attr<std::string>("encoding");
  Require(encoding.empty() || encoding == "utf-8", "encoding is \"", encoding,
          "\"; expected none or utf-8");
  MapStrings(call, [&](absl::string_view text) {
    if (encoding.empty()) return lowers ? absl::AsciiStrToLower(text) : absl::AsciiStrToUpper(text);
    Require(text.size() <= kMaxCasedBytes, "a string has ", text.size(),
            " bytes; expected at most ", kMaxCasedBytes);
    auto changed = icu::UnicodeString::fromUTF8({text.data(), static_cast<int32_t>(text.size())});
    // Not the process's locale, on which no result may depend.
    lowers ? changed.toLower(icu::Locale::getRoot()) : changed.toUpper(icu::Locale::getRoot());
    if (changed.isBogus()) throw std::bad_alloc();
    std::string bytes;
    return std::move(changed.toUTF8String(bytes));
  });
}

// It stops at what is ill-formed, and goes on after that when it is called again.
icu::LocalUConverterPointer OpenConverter(const HostCall& call, const char* attr) {
  const auto& encoding = call.signature.attr<std::string>(attr);
  // ICU would take any other character for a part of the path of a file with a table.
  const bool is_name = !encoding.empty() && std::ranges::all_of(encoding, [](char c) {
    return absl::ascii_isalnum(c) || absl::string_view("-_ :,=").find(c) != absl::string_view::npos;
  });
  UErrorCode error = U_ZERO_ERROR;
  icu::LocalUConverterPointer converter(is_name ? ucnv_open(encoding.c_str(), &error) : nullptr);
  Require(converter.isValid(), attr, " is \"", encoding, "\"; expected a name such as UTF-8");
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &error);
  return converter;
}

// Whether a character that is not valid is to be replaced, and not dropped.
bool Replaces(const HostCall& call, int64_t string) {
  const auto& policy = call.signature.attr<std::string>("errors");
  Require(policy != "strict", "string ", string, " has an ill-formed character");
  return policy == "replace";
}

// Gives the characters of the strings of input 0, as the attributes ask.
class Decoder {
 public:
  explicit Decoder(const HostCall& call)
      : call_(call),
        converter_(OpenConverter(call, "input_encoding")),
        input_(Input(call, 0)),
        refuses_controls_(call.signature.attr<bool>("replace_control_characters")),
        ignores_errors_(call.signature.attr<std::string>("errors") == "ignore"),
        replacement_(call.signature.attr<int64_t>("replacement_char")) {}

  // Calls `visit(code, offset)`.
  template <typename Visit>
  void ForEachCharacter(int64_t string, Visit visit) const {
    const absl::string_view text = StringAt(input_, string);
    Require(text.size() <= INT32_MAX, "string ", string, " has ", text.size(),
            " bytes; expected at most ", INT32_MAX);
    ucnv_resetToUnicode(converter_.getAlias());
    for (const char* next = text.begin(); next != text.end();) {
      const int64_t start = next - text.begin();
      UErrorCode error = U_ZERO_ERROR;
      const UChar32 code = ucnv_getNextUChar(converter_.getAlias(), &next, text.end(), &error);
      // All that was left was a byte order mark or a shift.
      if (error == U_INDEX_OUTOFBOUNDS_ERROR) break;
      const bool is_ill_formed = U_FAILURE(error) != 0;
      const bool is_refused = is_ill_formed || (refuses_controls_ && code < ' ');
      if (is_ill_formed ? !Replaces(call_, string) : is_refused && ignores_errors_) continue;
      visit(is_refused ? static_cast<UChar32>(replacement_) : code, start);
    }
  }

 private:
  const HostCall& call_;
  const icu::LocalUConverterPointer converter_;
  const HostTensor input_;
  const bool refuses_controls_;
  const bool ignores_errors_;
  const int64_t replacement_;
};

void Decode(HostCall& call) {
  const Decoder decoder(call);
  Dims splits = {0};
  Dims codes;
  Dims starts;
  for (int64_t i = 0; i < call.inputs[0]->type.element_count(); ++i) {
    decoder.ForEachCharacter(i, [&](UChar32 code, int64_t start) {
      codes.push_back(code);
      starts.push_back(start);
    });
    splits.push_back(std::ssize(codes));
  }
  ReturnSplits(call, splits);
  call.Return(IntegerVector(DType::kI32, codes));
  if (call.signature.output_dtypes.size() == 3) call.Return(IntegerVector(DType::kI64, starts));
}

UChar32 ReplacementOf(const HostCall& call) {
  const auto replacement = call.signature.attr<int64_t>("replacement_char");
  Require(replacement >= 0 && replacement <= UCHAR_MAX_VALUE, "replacement_char is ", replacement,
          "; expected 0 to ", UCHAR_MAX_VALUE);
  return static_cast<UChar32>(replacement);
}

std::string Encoded(const icu::UnicodeString& text, UConverter* converter, int64_t string) {
  // No unit of UTF-16 takes more in any of the encodings.
  constexpr int32_t kMaxBytes = 4;
  Require(text.isBogus() == 0 && text.length() <= INT32_MAX / kMaxBytes, "string ", string,
          " has over ", INT32_MAX / kMaxBytes, " characters");
  std::string bytes(static_cast<size_t>(text.length()) * kMaxBytes, '\0');
  UErrorCode error = U_ZERO_ERROR;
  const int32_t size =
      text.extract(bytes.data(), static_cast<int32_t>(bytes.size()), converter, error);
  Require(U_SUCCESS(error) != 0, "cannot encode string ", string, ": ", u_errorName(error));
  bytes.resize(size);
  return bytes;
}

void EncodeText(HostCall& call) {
  const icu::LocalUConverterPointer converter = OpenConverter(call, "output_encoding");
  const HostTensor codes = Input(call, 0, 1, 1);
  const Dims splits = RowSplits(*call.inputs[1], codes.type.shape[0]);
  const UChar32 replacement = ReplacementOf(call);
  ReturnStrings(call, {std::ssize(splits) - 1}, [&](int64_t row) {
    icu::UnicodeString text;
    for (int64_t i = splits[row]; i < splits[row + 1]; ++i) {
      const UChar32 code = codes.data<int32_t>()[i];
      if (U_IS_UNICODE_CHAR(code)) {
        text.append(code);
      } else if (Replaces(call, row)) {
        text.append(replacement);
      }
    }
    return Encoded(text, converter.getAlias(), row);
  });
}

void Transcode(HostCall& call) {
  ReplacementOf(call);
  const Decoder decoder(call);
  const icu::LocalUConverterPointer converter = OpenConverter(call, "output_encoding");
  ReturnStrings(call, call.inputs[0]->type.shape, [&](int64_t i) {
    icu::UnicodeString text;
    decoder.ForEachCharacter(i, [&](UChar32 code, int64_t) { text.append(code); });
    return Encoded(text, converter.getAlias(), i);
  });
}

void FindScripts(HostCall& call) {
  const HostTensor codes = Input(call, 0);
  const HostTensor scripts = Allocate(DType::kI32, codes.type.shape);
  for (int64_t i = 0, count = codes.type.element_count(); i < count; ++i) {
    UErrorCode error = U_ZERO_ERROR;
    scripts.data<int32_t>()[i] = uscript_getScript(codes.data<int32_t>()[i], &error);
  }
  call.Return(scripts);
}

}  // namespace
}  // namespace keen::host_ops

namespace keen {

void DefineUnicodeOps(OpRegistry& registry) {
  using namespace host_ops;
  for (const char* name : {"StringLower", "StringUpper"}) {
    registry.Define(name)
        .Attr("encoding", std::string())
        .Input("input: string [...s]")
        .Output("output: string [...s]")
        .NoGradient()
        .RunOnHost(Checked(ChangeCase));
  }
  const auto define = [&](absl::string_view name, AttrDef encoding) {
    return registry.Define(name)
        .Attr(std::move(encoding))
        .Choice("errors", {"replace", "strict", "ignore"})
        .Attr("replacement_char", int64_t{0xfffd});
  };
  const auto decoder = [&](absl::string_view name) {
    const AttrDef encoding{.name = "input_encoding", .kind = AttrKind::kString};
    return WithSplitsType(define(name, encoding).Attr("replace_control_characters", false))
        .Input("input: string")
        .Output("row_splits: Tsplits")
        .Shapes([](ShapeContext& op) { op.Return(OfSizes({ElementCountOf(op.shape(0)) + 1})); })
        .Output("char_values: i32 [?]");
  };
  decoder("UnicodeDecode").RunOnHost(Checked(Decode));
  decoder("UnicodeDecodeWithOffsets")
      .Output("char_to_byte_starts: i64 [?]")
      .RunOnHost(Checked(Decode));
  const AttrDef output_encoding{.name = "output_encoding",
                                .kind = AttrKind::kString,
                                .allowed_strings = {"UTF-8", "UTF-16-BE", "UTF-32-BE"}};
  WithSplitsType(define("UnicodeEncode", output_encoding))
      .Input("input_values: i32")
      .Input("input_splits: Tsplits [n]")
      .Output("output: string [n - 1]")
      .RunOnHost(Checked(EncodeText));
  registry.Define("UnicodeTranscode")
      .Attr({.name = "input_encoding", .kind = AttrKind::kString})
      .Attr(output_encoding)
      .Choice("errors", {"replace", "strict", "ignore"})
      .Attr("replacement_char", int64_t{0xfffd})
      .Attr("replace_control_characters", false)
      .Input("input: string [...s]")
      .Output("output: string [...s]")
      .NoGradient()
      .RunOnHost(Checked(Transcode));
  registry.Define("UnicodeScript")
      .Input("input: i32 [...s]")
      .Output("output: i32 [...s]")
      .NoGradient()
      .RunOnHost(Checked(FindScripts));
}

}  // namespace keen

// Parses what is outside of function bodies.
#include <charconv>
#include <cstdlib>

#include "tools/emulated-gpu/ptx/declarations.h"

namespace keen::emu {
namespace {

constexpr uint64_t kMaxVariableBytes = 1 << 28;
constexpr double kNewestVersion = 9.0;  // of the PTX ISA, in CUDA 13.0

std::optional<uint64_t> ParseDigits(std::string_view digits, int base) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error != std::errc() || end != digits.end()) return std::nullopt;
  return value;
}

std::vector<Variable> ParseParameters(Lexer& lexer) {
  std::vector<Variable> parameters;
  if (!lexer.Accept("(") || lexer.Accept(")")) return parameters;
  do {
    lexer.Expect(".param");
    parameters.push_back(ParseVariable(lexer));
  } while (lexer.Accept(","));
  lexer.Expect(")");
  return parameters;
}

Extent ParseExtent(Lexer& lexer) {
  Extent extent{1, 1, 1};
  for (uint32_t& size : extent) {
    size = ParseLiteral(lexer);
    if (!lexer.Accept(",")) break;
  }
  return extent;
}

void SkipBraces(Lexer& lexer) {
  lexer.Expect("{");
  for (int depth = 1; depth > 0;) {
    const std::string_view token = lexer.Take();
    depth += (token == "{") - (token == "}");
  }
}

void ParseHeader(Lexer& lexer, int capability) {
  lexer.Expect(".version");
  const std::string version(lexer.Take());
  if (std::strtod(version.c_str(), nullptr) > kNewestVersion) {
    Fail(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, "unsupported .version %s", version.c_str());
  }
  lexer.Expect(".target");
  const std::string_view target = lexer.Take();
  const bool is_exact = target.ends_with('a');
  const auto needed = target.starts_with("sm_")
                          ? ParseDigits(target.substr(3, target.size() - 3 - is_exact), 10)
                          : std::nullopt;
  if (!needed || *needed > capability || (is_exact && *needed != capability)) {
    lexer.Reject("a device of sm_" + std::to_string(capability) + " cannot run .target", target);
  }
  while (lexer.Accept(",")) lexer.Take();
  lexer.Expect(".address_size");
  lexer.Expect("64");
}

void ParseGlobal(Lexer& lexer, ModuleScope& module, const VariablePlacer& place) {
  const Variable variable = ParseVariable(lexer);
  std::vector<std::byte> bytes;
  if (lexer.Accept("=")) {
    const bool is_list = lexer.Accept("{");
    do {
      const uint64_t value = ParseLiteral(lexer, variable.type);
      const auto* first = reinterpret_cast<const std::byte*>(&value);
      bytes.insert(bytes.end(), first, first + variable.type.bytes());
    } while (is_list && lexer.Accept(","));
    if (is_list) lexer.Expect("}");
  }
  lexer.Expect(";");
  if (variable.bytes > 0 && bytes.size() > variable.bytes)
    lexer.Reject("too many values for", variable.name);
  bytes.resize(std::max<size_t>(variable.bytes, bytes.size()));
  module.addresses[variable.name] = place(bytes);
}

// Returns the function's name, with the limits that its directives set.
Kernel ParseFunction(Lexer& lexer, ModuleScope& module) {
  Definition function;
  Kernel kernel;
  function.results = ParseParameters(lexer);
  const std::string_view name = lexer.Take();
  kernel.name = name;
  function.parameters = ParseParameters(lexer);
  while (lexer.token().starts_with('.')) {
    const std::string_view directive = lexer.Take();
    if (directive == ".maxntid" || directive == ".reqntid") {
      const Extent extent = ParseExtent(lexer);
      kernel.max_threads = std::min(kernel.max_threads, extent[0] * extent[1] * extent[2]);
      if (directive == ".reqntid") kernel.required_block = extent;
    } else if (directive == ".minnctapersm" || directive == ".maxnreg") {
      ParseLiteral(lexer);
    } else if (directive != ".noreturn") {
      lexer.Reject("unknown directive", directive);
    }
  }
  if (!lexer.Accept(";")) {
    function.body = lexer;
    SkipBraces(lexer);
    module.functions[name] = function;
  }
  return kernel;
}

}  // namespace

std::optional<Type> ParseType(std::string_view name) {
  if (name == "pred") return Type{Kind::kPredicate, 1};
  const uint8_t count = name.ends_with("16x2") ? 2 : 1;
  if (count == 2) name.remove_suffix(2);
  if (name == "bf16") return Type{Kind::kBrainFloat, 16, count};
  const size_t letter = name.empty() ? name.npos : std::string_view("busf").find(name[0]);
  if (letter == name.npos) return std::nullopt;
  const uint64_t bits = ParseDigits(name.substr(1), 10).value_or(0);
  if (bits < 8 || bits > 64 || !std::has_single_bit(bits) || name == "f8") return std::nullopt;
  constexpr Kind kKinds[] = {Kind::kBits, Kind::kUnsigned, Kind::kSigned, Kind::kFloat};
  return Type{kKinds[letter], static_cast<uint8_t>(bits), count};
}

uint64_t ParseLiteral(Lexer& lexer, Type type) {
  const bool is_negative = lexer.Accept("-");
  const std::string_view word = lexer.Take();
  const int prefix = word.size() > 2 && word[0] == '0' ? std::tolower(word[1]) : 0;
  if (prefix == 'f' || prefix == 'd' || word.find('.') != word.npos) {
    std::optional<uint64_t> bits;
    if (prefix == 'f' || prefix == 'd') {
      bits = ParseDigits(word.substr(2), 16);
    } else if (double value = 0;
               std::from_chars(word.begin(), word.end(), value).ptr == word.end()) {
      bits = BitsOf(value);
    }
    if (!bits) lexer.Reject("malformed number", word);
    const Type written = prefix == 'f' ? kF32 : kF64;
    if (is_negative) *bits ^= written.sign_bit();
    const bool converts = (type == kF32 || type == kF64) && type != written;
    return converts ? EncodeFloat(DecodeFloat(*bits, written), type) : *bits;
  }
  const std::string_view digits = word.substr(0, word.size() - word.ends_with('U'));
  const auto value = prefix == 'x' || prefix == 'b'
                         ? ParseDigits(digits.substr(2), prefix == 'x' ? 16 : 2)
                         : ParseDigits(digits, word[0] == '0' ? 8 : 10);
  if (!value) lexer.Reject("expected a number, not", word);
  return is_negative ? -*value : *value;
}

Variable ParseVariable(Lexer& lexer) {
  Variable variable;
  bool is_pointer = false;
  while (lexer.token().starts_with('.')) {
    const std::string_view word = lexer.Take();
    if (word == ".align") {
      const uint32_t alignment = ParseLiteral(lexer);
      if (!is_pointer) variable.alignment = alignment;
    } else if (const auto type = ParseType(word.substr(1))) {
      variable.type = *type;
    } else if (word.starts_with(".ptr") || is_pointer) {
      is_pointer = true;
    } else {
      lexer.Reject("unknown attribute", word);
    }
  }
  variable.name = lexer.Take();
  uint64_t bytes = variable.type.bytes();
  while (lexer.Accept("[")) {
    bytes *= lexer.token() == "]" ? 0 : std::min(ParseLiteral(lexer), kMaxVariableBytes + 1);
    if (bytes > kMaxVariableBytes) lexer.Reject("too large a variable", variable.name);
    lexer.Expect("]");
  }
  variable.bytes = bytes;
  variable.alignment =
      std::max<uint32_t>({variable.alignment, 1, static_cast<uint32_t>(variable.type.bytes())});
  return variable;
}

uint32_t Append(const Variable& variable, uint32_t& size) {
  const uint32_t offset = (size + variable.alignment - 1) / variable.alignment * variable.alignment;
  size = offset + variable.bytes;
  return offset;
}

std::vector<Kernel> ParseModule(std::string_view text, int capability,
                                const VariablePlacer& place) {
  Lexer lexer(text);
  ParseHeader(lexer, capability);
  ModuleScope module;
  std::vector<Kernel> kernels;
  while (!lexer.token().empty()) {
    if (lexer.token() == ".file") {
      lexer.SkipLine();
      continue;
    }
    const std::string_view word = lexer.Take();
    if (word == ".entry") {
      kernels.push_back(ParseFunction(lexer, module));
    } else if (word == ".func") {
      ParseFunction(lexer, module);
    } else if (word == ".global" || word == ".const") {
      ParseGlobal(lexer, module, place);
    } else if (word == ".shared") {
      const Variable variable = ParseVariable(lexer);
      module.shared[variable.name] = variable;
      lexer.Expect(";");
    } else if (word != ".visible" && word != ".weak" && word != ".extern") {
      lexer.Reject("unknown directive", word);
    }
  }
  for (Kernel& kernel : kernels) {
    const auto entry = module.functions.find(kernel.name);
    if (entry == module.functions.end()) lexer.Reject("no body for", kernel.name);
    ParseKernelBody(module, entry->second, kernel);
    if (kernel.shared_bytes > kMaxStaticSharedBytes)
      lexer.Reject("too much shared data in", kernel.name);
    RankInstructions(kernel.code);
  }
  return kernels;
}

}  // namespace keen::emu

// Parses a kernel's body: resolves names, inlines calls and hands instructions to the decoders.
#include <unordered_map>
#include <utility>

#include "tools/emulated-gpu/ptx/declarations.h"
#include "tools/emulated-gpu/ptx/statement.h"

namespace keen::emu {
namespace {

constexpr int kMaxNesting = 64;
constexpr uint32_t kMaxLocalBytes = 512 << 10;
constexpr uint32_t kUnplaced = ~0U;

std::optional<uint32_t> FindFixedRegister(std::string_view name) {
  if (name == "_") return kSink;
  if (name == "%laneid") return kLaneId;
  if (name == "%warpid") return kWarpId;
  uint32_t first = kThreadId;
  for (const std::string_view prefix : {"%tid.", "%ntid.", "%ctaid.", "%nctaid."}) {
    if (name.size() == prefix.size() + 1 && name.starts_with(prefix) && name.back() >= 'x' &&
        name.back() <= 'z') {
      return first + (name.back() - 'x');
    }
    first += 3;
  }
  return std::nullopt;
}

Instruction::Handler Decode(Statement& statement, Instruction& instruction) {
  if (!statement.types.empty()) {
    instruction.type = statement.types.front();
    instruction.source_type = statement.types.back();
  }
  if (const auto run = DecodeCollective(statement, instruction)) return run;
  if (statement.types.empty()) return nullptr;
  if (const auto run = DecodeDataMovement(statement, instruction)) return run;
  if (statement.address >= 0) return nullptr;
  if (statement.opcode == "cvt") return DecodeConversion(statement, instruction);
  if (const auto run = DecodeComparison(statement, instruction)) return run;
  if (statement.types.size() != 1) return nullptr;
  return instruction.type.is_float() ? DecodeFloatArithmetic(statement, instruction)
                                     : DecodeInteger(statement, instruction);
}

class BodyParser {
 public:
  BodyParser(const ModuleScope& module, Kernel& kernel) : module_(module), kernel_(kernel) {}

  void Parse(const Definition& entry) {
    Scope scope;
    for (const Variable& parameter : entry.parameters) {
      const uint32_t offset = Append(parameter, kernel_.parameter_bytes);
      kernel_.parameters.push_back({offset, parameter.bytes});
      scope.symbols[parameter.name] = {Constant(offset), 64, Space::kParameter};
    }
    ParseFunction(entry, std::move(scope));
    kernel_.code.push_back({.flow = Flow::kExit});
    for (Instruction& instruction : kernel_.code) {
      for (uint32_t& target : instruction.targets) target = labels_[target];
    }
    if (dynamic_shared_) {
      kernel_.constants[dynamic_shared_->index].fill(
          Append({.alignment = 16}, kernel_.shared_bytes));
    }
  }

 private:
  struct Symbol {
    Operand operand;  // a register, or a variable's address
    int bits = 64;
    Space space = Space::kGeneric;
  };
  struct RegisterRange {
    uint64_t count;
    int bits;
  };
  struct Scope {
    std::unordered_map<std::string_view, Symbol> symbols;
    std::map<std::string_view, RegisterRange> ranges;  // such as %r<9>, by prefix
  };
  // One inlined copy of a function.
  struct Frame {
    Lexer lexer;
    std::vector<Scope> scopes;
    std::map<std::string_view, uint32_t> labels;
    std::map<uint32_t, std::vector<uint32_t>> tables;  // .branchtargets, by label
  };

  Lexer& lexer() { return frame_->lexer; }

  Operand Constant(uint64_t value) {
    const auto [entry, is_new] = constants_.try_emplace(value, kernel_.constants.size());
    if (is_new) kernel_.constants.emplace_back().fill(value);
    return {entry->second, true};
  }

  uint32_t Label(std::string_view name) {
    const auto [entry, is_new] = frame_->labels.try_emplace(name, labels_.size());
    if (is_new) labels_.push_back(kUnplaced);
    return entry->second;
  }

  void PlaceLabel(uint32_t label) {
    const Instruction* last = kernel_.code.empty() ? nullptr : &kernel_.code.back();
    if (last && last->flow != Flow::kBranch && last->flow != Flow::kExit) {
      kernel_.code.push_back({.flow = Flow::kBranch, .targets = {label}});
    }
    labels_[label] = kernel_.code.size();
  }

  Symbol PlaceShared(const Variable& variable) {
    if (variable.bytes > 0) return {Constant(Append(variable, kernel_.shared_bytes))};
    if (!dynamic_shared_) {
      dynamic_shared_ = Operand{static_cast<uint32_t>(kernel_.constants.size()), true};
      kernel_.constants.emplace_back();
    }
    return {*dynamic_shared_};
  }

  Symbol Find(std::string_view name) {
    const std::string_view prefix = name.substr(0, name.find_last_not_of("0123456789") + 1);
    for (size_t depth = frame_->scopes.size(); depth-- > 0;) {
      Scope& scope = frame_->scopes[depth];
      if (const auto found = scope.symbols.find(name); found != scope.symbols.end())
        return found->second;
      const auto range = scope.ranges.find(prefix);
      if (range == scope.ranges.end() || prefix == name) continue;
      if (Lexer number(name.substr(prefix.size())); ParseLiteral(number) < range->second.count) {
        return scope.symbols[name] = {{kernel_.registers++}, range->second.bits};
      }
    }
    if (const auto fixed = FindFixedRegister(name)) return {{*fixed}};
    if (name == "WARP_SZ") return {Constant(kWarpSize)};
    if (const auto found = module_.addresses.find(name); found != module_.addresses.end())
      return {Constant(found->second)};
    const auto shared = module_.shared.find(name);
    if (shared == module_.shared.end()) lexer().Reject("unknown symbol", name);
    const auto [entry, is_new] = placed_shared_.try_emplace(name);
    if (is_new) entry->second = PlaceShared(shared->second);
    return entry->second;
  }

  void ParseFunction(const Definition& function, Scope parameters) {
    Frame frame{function.body};
    frame.scopes.push_back(std::move(parameters));
    Frame* const caller = std::exchange(frame_, &frame);
    lexer().Expect("{");
    ParseScope();
    PlaceLabel(Label("return"));
    for (const auto& [name, label] : frame.labels) {
      if (labels_[label] == kUnplaced) lexer().Reject("unknown label", name);
    }
    frame_ = caller;
  }

  void ParseScope() {
    if (++nesting_ > kMaxNesting)
      lexer().Reject("scopes or calls nest too deeply in", kernel_.name);
    frame_->scopes.emplace_back();
    while (!lexer().Accept("}")) {
      if (lexer().Accept("{")) {
        ParseScope();
      } else if (lexer().token() == ".loc") {
        lexer().SkipLine();
      } else if (lexer().token().starts_with('.')) {
        ParseDirective();
      } else {
        ParseLabelOrInstruction();
      }
    }
    frame_->scopes.pop_back();
    --nesting_;
  }

  void ParseDirective() {
    Scope& scope = frame_->scopes.back();
    const std::string_view directive = lexer().Take();
    if (directive == ".reg") {
      const std::string_view type_name = lexer().Take();
      const auto type = ParseType(type_name.substr(1));
      if (!type) lexer().Reject("unknown type", type_name);
      do {
        const std::string_view name = lexer().Take();
        if (lexer().Accept("<")) {
          scope.ranges[name] = {ParseLiteral(lexer()), type->bits};
          lexer().Expect(">");
        } else {
          scope.symbols[name] = {{kernel_.registers++}, type->bits};
        }
      } while (lexer().Accept(","));
    } else if (directive == ".local" || directive == ".param") {
      // The arguments of calls live in local memory.
      const Variable variable = ParseVariable(lexer());
      scope.symbols[variable.name] = {Constant(Append(variable, kernel_.local_bytes)), 64,
                                      Space::kLocal};
      if (kernel_.local_bytes > kMaxLocalBytes)
        lexer().Reject("too much local data at", variable.name);
    } else if (directive == ".shared") {
      const Variable variable = ParseVariable(lexer());
      scope.symbols[variable.name] = PlaceShared(variable);
    } else if (directive == ".pragma") {
      lexer().Take();
    } else {
      lexer().Reject("unknown directive", directive);
    }
    lexer().Expect(";");
  }

  void ParseLabelOrInstruction() {
    Instruction instruction{.line = lexer().line()};
    if (lexer().Accept("@")) {
      instruction.is_guarded = true;
      instruction.guard = ParseScalar({}).operand;
    }
    const std::string_view word = lexer().Take();
    if (!instruction.is_guarded && lexer().Accept(":")) return ParseLabel(Label(word));

    if (word == "bra" || word == "bra.uni") {
      EmitBranch(instruction, {Label(lexer().Take())});
    } else if (word == "brx.idx" || word == "brx.idx.uni") {
      instruction.operands[0] = ParseScalar({}).operand;
      lexer().Expect(",");
      const std::string_view name = lexer().Take();
      const auto table = frame_->tables.find(Label(name));
      if (table == frame_->tables.end()) lexer().Reject("unknown branch targets", name);
      EmitBranch(instruction, table->second);
    } else if (word == "ret" || word == "ret.uni") {
      EmitBranch(instruction, {Label("return")});
    } else if (word == "exit") {
      instruction.flow = Flow::kExit;
      kernel_.code.push_back(instruction);
    } else if (word == "call" || word == "call.uni") {
      ParseCall(instruction);
    } else {
      ParseOperation(word, instruction);
    }
    lexer().Expect(";");
  }

  void ParseLabel(uint32_t label) {
    PlaceLabel(label);
    if (!lexer().Accept(".branchtargets")) return;
    do {
      frame_->tables[label].push_back(Label(lexer().Take()));
    } while (lexer().Accept(","));
    lexer().Expect(";");
  }

  void EmitBranch(Instruction instruction, std::vector<uint32_t> labels) {
    instruction.flow = Flow::kBranch;
    instruction.targets = std::move(labels);
    kernel_.code.push_back(std::move(instruction));
  }

  void ParseArguments(std::vector<Symbol>& arguments) {
    lexer().Expect("(");
    while (!lexer().Accept(")")) {
      arguments.push_back(Find(lexer().Take()));
      lexer().Accept(",");
    }
  }

  void ParseCall(Instruction skip) {
    std::vector<Symbol> arguments;
    if (lexer().token() == "(") {
      ParseArguments(arguments);
      lexer().Expect(",");
    }
    const std::string_view name = lexer().Take();
    if (lexer().Accept(",")) ParseArguments(arguments);
    const auto found = module_.functions.find(name);
    if (found == module_.functions.end()) lexer().Reject("unresolved function", name);
    const Definition& callee = found->second;
    if (arguments.size() != callee.results.size() + callee.parameters.size())
      lexer().Reject("wrong number of arguments for", name);
    Scope scope;
    auto argument = arguments.begin();
    for (const Variable& result : callee.results) scope.symbols[result.name] = *argument++;
    for (const Variable& parameter : callee.parameters) scope.symbols[parameter.name] = *argument++;

    const uint32_t after = labels_.size();
    labels_.push_back(kUnplaced);
    skip.guard.is_negated ^= 1;
    if (skip.is_guarded) EmitBranch(skip, {after});
    ParseFunction(callee, std::move(scope));
    PlaceLabel(after);
  }

  Symbol ParseScalar(Type type) {
    const bool is_negated = lexer().Accept("!");
    const std::string_view token = lexer().token();
    const bool is_number = token == "-" || (!token.empty() && std::isdigit(token[0]));
    Symbol symbol =
        is_number ? Symbol{Constant(ParseLiteral(lexer(), type))} : Find(lexer().Take());
    symbol.operand.is_negated = is_negated;
    return symbol;
  }

  void ParseOperands(Statement& statement, Instruction& instruction) {
    const Type type = statement.types.empty() ? Type{} : statement.types.back();
    size_t count = 0;
    do {
      const bool is_address = lexer().Accept("[");
      const bool is_vector = !is_address && lexer().Accept("{");
      const size_t first = count;
      Symbol symbol;
      do {
        if (count == instruction.operands.size())
          lexer().Reject("too many operands for", statement.opcode);
        symbol = ParseScalar(type);
        instruction.operands[count++] = symbol.operand;
      } while (is_vector && lexer().Accept(","));
      if (is_vector) lexer().Expect("}");
      if (is_address) {
        statement.address = statement.widths.size();
        instruction.space = symbol.space;
        if (symbol.bits == 32) instruction.address_mask = ~0U;
        if (lexer().Accept("+") || lexer().token() == "-")
          instruction.offset = ParseLiteral(lexer());
        lexer().Expect("]");
      }
      if (lexer().Accept("|")) instruction.second_result = ParseScalar(type).operand;
      statement.widths.push_back(count - first);
    } while (lexer().Accept(","));
  }

  void ParseOperation(std::string_view word, Instruction& instruction) {
    Statement statement{word.substr(0, word.find('.'))};
    for (std::string_view rest = word.substr(statement.opcode.size()); !rest.empty();) {
      const std::string_view part = rest.substr(1, rest.find('.', 1) - 1);
      rest.remove_prefix(part.size() + 1);
      if (const auto type = ParseType(part)) {
        statement.types.push_back(*type);
      } else {
        statement.modifiers.push_back(part);
      }
    }
    if (lexer().token() != ";") ParseOperands(statement, instruction);
    instruction.members = Constant(~LaneMask{0});
    instruction.run = Decode(statement, instruction);
    if (!instruction.run || !statement.modifiers.empty())
      lexer().Reject("unknown or malformed instruction", word);
    if (statement.address >= 0 &&
        (instruction.space == Space::kShared || instruction.space == Space::kGeneric)) {
      kernel_.least_shared_access = std::min<uint32_t>(
          kernel_.least_shared_access, instruction.type.bytes() * instruction.count);
    }
    kernel_.code.push_back(std::move(instruction));
  }

  const ModuleScope& module_;
  Kernel& kernel_;
  Frame* frame_ = nullptr;
  int nesting_ = 0;
  std::vector<uint32_t> labels_;  // where each is in the code
  std::map<uint64_t, uint32_t> constants_;
  std::map<std::string_view, Symbol> placed_shared_;
  std::optional<Operand> dynamic_shared_;
};

}  // namespace

void ParseKernelBody(const ModuleScope& module, const Definition& entry, Kernel& kernel) {
  BodyParser(module, kernel).Parse(entry);
}

}  // namespace keen::emu

// The parts of PTX's syntax that modules and function bodies share.
#ifndef KEEN_TOOLS_EMULATED_GPU_PTX_DECLARATIONS_H_
#define KEEN_TOOLS_EMULATED_GPU_PTX_DECLARATIONS_H_

#include <map>
#include <optional>

#include "tools/emulated-gpu/ptx/kernel.h"
#include "tools/emulated-gpu/ptx/lexer.h"

namespace keen::emu {

// From a name without its dot, such as "f32".
std::optional<Type> ParseType(std::string_view name);

// The bits of a number. A float is converted to `type`, if that is f32 or f64.
uint64_t ParseLiteral(Lexer& lexer, Type type = {});

struct Variable {
  std::string_view name;
  Type type;
  uint32_t alignment = 0;
  uint32_t bytes = 0;  // 0 for an array of no stated size
};

// What follows the state space in `.shared .align 4 .b8 tile[64]`.
Variable ParseVariable(Lexer& lexer);

// Makes room at the end of a space of `size` bytes, and returns the offset.
uint32_t Append(const Variable& variable, uint32_t& size);

struct Definition {
  std::vector<Variable> results, parameters;
  Lexer body{""};  // at its `{`
};

struct ModuleScope {
  std::map<std::string_view, uint64_t> addresses;  // of .global and .const variables
  std::map<std::string_view, Variable> shared;
  std::map<std::string_view, Definition> functions;
};

// Fills in the kernel from its definition. What it calls is inlined.
void ParseKernelBody(const ModuleScope& module, const Definition& entry, Kernel& kernel);

}  // namespace keen::emu

#endif  // KEEN_TOOLS_EMULATED_GPU_PTX_DECLARATIONS_H_

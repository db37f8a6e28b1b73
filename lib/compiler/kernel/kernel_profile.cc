#include "lib/compiler/kernel/kernel_profile.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "llvm/ADT/STLExtras.h"

namespace keen::compiler {
namespace {

// Each op once, in the order of the program.
std::string NameOf(const Program& fusion) {
  std::vector<std::string> names;
  for (const Instruction& op : fusion.instructions) {
    const char* name = op.origin.op;
    // Equal constants of different ops have been merged.
    if (name == nullptr || op.opcode == Opcode::kConstant) continue;
    if (!llvm::is_contained(names, name)) names.emplace_back(name);
  }
  return names.empty() ? "kernel" : absl::StrJoin(names, "+");
}

double PointsOf(const Kernel& kernel, LoopSet loops) {
  double points = 1;
  for (size_t loop = 0; loop < kernel.loops.size(); ++loop)
    points *= (loops & LoopBit(loop)) != 0 ? kernel.loops[loop].extent : 1;
  return points;
}

double Operations(const Kernel& kernel) {
  double operations = 0;
  for (const Node& node : kernel.nodes) {
    if (node.Is(Opcode::kDot) && kernel.MultipliesWords(node)) {
      operations += PointsOf(kernel, ~LoopSet{0}) * (IsFloat(node.dtype) ? 4 : 8);
      continue;
    }
    if (node.kind != Node::kPrimitive || node.Is(Opcode::kConstant) || !IsFloat(node.dtype))
      continue;
    const bool is_elementwise = FamilyOf(node.opcode) == Family::kElementwise;
    operations += PointsOf(kernel, is_elementwise ? node.loops : ~LoopSet{0}) *
                  (node.Is(Opcode::kDot) ? 2 : 1);
  }
  return operations;
}

// An element that is read many times counts once.
double Bytes(const Program& fusion, const Kernel& kernel) {
  std::vector<double> touched(kernel.arguments.size());
  for (const Node& node : kernel.nodes) {
    if (node.kind == Node::kLoad) touched[node.argument] += PointsOf(kernel, node.loops);
  }
  for (const Store& store : kernel.stores)
    touched[store.argument] += PointsOf(kernel, kernel.LoopsOf(store.index));
  double bytes = 0;
  for (const auto [argument, elements] : llvm::zip(kernel.arguments, touched)) {
    const TensorType& type =
        fusion.TypeOf(argument.is_result ? fusion.results[argument.position] : argument.position);
    bytes += std::min<double>(elements, type.element_count()) * ByteWidth(type.dtype);
  }
  return bytes;
}

}  // namespace

LaunchProfile ProfileOf(const Program& fusion, const Kernel& kernel) {
  LaunchProfile profile = ProfileOf(NameOf(fusion), kernel);
  profile.bytes = Bytes(fusion, kernel);
  return profile;
}

LaunchProfile ProfileOf(std::string name, const Kernel& kernel) {
  const auto append_extent = [](std::string* text, const Loop& loop) {
    absl::StrAppend(text, loop.extent);
  };
  return {std::move(name), absl::StrJoin(kernel.loops, "x", append_extent), Operations(kernel)};
}

}  // namespace keen::compiler

#include "unittests/dialects/upstream.h"

#include <cstring>
#include <fstream>
#include <sstream>

#include "dialects/keen/ir/ops.h"
#include "dialects/keen/ir/program_conversion.h"
#include "gtest/gtest.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Program.h"

namespace keen {
namespace {

class TemporaryFile {
 public:
  explicit TemporaryFile(const std::string& contents = "") {
    EXPECT_FALSE(llvm::sys::fs::createTemporaryFile("keen", "mlir", path_));
    remover_.setFile(path_);
    std::ofstream(path_.c_str()) << contents;
  }

  llvm::StringRef path() const { return path_; }
  std::string Read() { return (std::stringstream() << std::ifstream(path_.c_str()).rdbuf()).str(); }

 private:
  llvm::SmallString<128> path_;
  llvm::FileRemover remover_;
};

// Makes each result a vector of i64 that holds the bits of its elements.
Program WithResultsAsBits(Program program) {
  for (ValueId& result : program.results) {
    const DType dtype = program.TypeOf(result).dtype;
    const Dims shape = {program.TypeOf(result).element_count()};
    result = program.Append({{Opcode::kReshape, {dtype, shape}}, {result}});
    if (IsFloat(dtype)) {
      const DType word = IsHalf(dtype)          ? DType::kU16
                         : dtype == DType::kF32 ? DType::kU32
                                                : DType::kU64;
      result = program.Append({{Opcode::kBitcast, {word, shape}}, {result}});
    }
    result = program.Append({{Opcode::kConvert, {DType::kI64, shape}}, {result}});
  }
  return program;
}

// A function `name` that holds the program, and a function for its inputs, as dense constants. They
// stay apart so that the program is not folded away.
std::string FunctionsFor(const ProgramAndInputs& one, const std::string& name,
                         mlir::MLIRContext& context) {
  const auto module = ir::ToModule(WithResultsAsBits(one.program), context);
  mlir::func::FuncOp function = ir::FirstFunctionOf(*module);
  function.setName(name);
  mlir::OpBuilder builder(function);
  // The inputs lie in read-only memory.
  for (unsigned i = 0; i < function.getNumArguments(); ++i)
    function.setArgAttr(i, "bufferization.writable", builder.getBoolAttr(false));
  auto inputs =
      mlir::func::FuncOp::create(builder, module.get().getLoc(), name + "_inputs",
                                 builder.getFunctionType({}, function.getArgumentTypes()));
  builder.setInsertionPointToStart(inputs.addEntryBlock());
  llvm::SmallVector<mlir::Value> values;
  for (const HostTensor& input : one.inputs)
    values.push_back(ir::ConstantOp::create(builder, inputs.getLoc(), ir::ToAttr(input, &context)));
  mlir::func::ReturnOp::create(builder, inputs.getLoc(), values);
  std::string text;
  llvm::raw_string_ostream(text) << inputs << "\n" << function << "\n";
  return text;
}

// The lines of @main that call those functions and print each result.
std::string CallsOf(const Program& program, const std::string& name, mlir::MLIRContext& context) {
  std::vector<std::string> arguments;
  std::vector<std::string> types;
  for (const TensorType& input : program.inputs) {
    arguments.push_back(absl::StrCat("%", name, "_in", arguments.size()));
    llvm::raw_string_ostream(types.emplace_back()) << ir::ToMlirType(input, &context);
    if (const size_t sign = types.back().find("ui"); sign != std::string::npos)
      types.back().erase(sign, 1);
  }
  std::vector<std::string> results;
  std::string prints;
  for (const ValueId result : program.results) {
    const std::string value = absl::StrCat("%", name, "_", results.size());
    results.push_back(absl::StrCat("tensor<", program.TypeOf(result).element_count(), "xi64>"));
    absl::StrAppend(&prints, value, " = tensor.cast %", name, "#", results.size() - 1, " : ",
                    results.back(), " to tensor<*xi64>\ncall @printMemrefI64(", value,
                    ") : (tensor<*xi64>) -> ()\n");
  }
  const std::string values = absl::StrJoin(arguments, ", ");
  const std::string signature = absl::StrCat("(", absl::StrJoin(types, ", "), ")");
  return absl::StrCat(values, values.empty() ? "" : " = ", "call @", name, "_inputs() : () -> ",
                      signature, "\n%", name, ":", results.size(), " = call @", name, "(", values,
                      ") : ", signature, " -> (", absl::StrJoin(results, ", "), ")\n", prints);
}

// printMemrefI64 writes a line that ends in "data = ", and then "[1,  2,  3]".
HostTensor ReadPrinted(std::istream& printed, const TensorType& type) {
  for (std::string word; printed >> word && word != "data";) {
  }
  char punctuation = 0;
  printed >> punctuation;
  HostTensor tensor = HostTensor::Allocate(type).value();
  const size_t width = ByteWidth(type.dtype);
  for (int64_t i = 0; i < type.element_count(); ++i) {
    int64_t bits = 0;
    printed >> punctuation >> bits;
    std::memcpy(tensor.data() + i * width, &bits, width);
  }
  EXPECT_TRUE(printed.good());
  return tensor;
}

}  // namespace

std::string OutputOf(const std::vector<std::string>& command, const std::string& input) {
  const TemporaryFile in(input);
  TemporaryFile out;
  TemporaryFile errors;
  const std::vector<llvm::StringRef> arguments(command.begin(), command.end());
  const int code = llvm::sys::ExecuteAndWait(command[0], arguments, std::nullopt,
                                             {in.path(), out.path(), errors.path()});
  EXPECT_EQ(code, 0) << command[0] << ": " << errors.Read().substr(0, 4000);
  return out.Read();
}

std::vector<std::vector<HostTensor>> RunUpstream(const std::vector<ProgramAndInputs>& cases) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  std::string functions;
  std::string main = "func.func private @printMemrefI64(tensor<*xi64>)\nfunc.func @main() {\n";
  for (const auto [index, one] : llvm::enumerate(cases)) {
    const std::string name = absl::StrCat("case", index);
    functions += FunctionsFor(one, name, context);
    main += CallsOf(one.program, name, context);
  }
  std::string text =
      OutputOf({KEEN_TOOLS "keen-opt", "--keen-to-linalg", "--mlir-disable-threading"}, functions);
  text.insert(std::min(text.rfind('}'), text.size()), main + "return\n}\n");
  const std::string llvm_tools = KEEN_LLVM_TOOLS;
  const std::string load = "--shared-libs=" KEEN_LLVM_LIBRARIES;
  // The same flags are in docs/tools.md.
  text = OutputOf({llvm_tools + "mlir-opt", "--one-shot-bufferize=bufferize-function-boundaries",
                   "--convert-linalg-to-loops", "--expand-strided-metadata", "--lower-affine",
                   "--convert-math-to-funcs", "--convert-math-to-libm", "--convert-scf-to-cf",
                   "--convert-to-llvm", "--reconcile-unrealized-casts"},
                  text);
  std::istringstream printed(
      OutputOf({llvm_tools + "mlir-runner", "--entry-point-result=void", "--O0",
                load + "libmlir_runner_utils.so", load + "libmlir_c_runner_utils.so"},
               text));
  std::vector<std::vector<HostTensor>> results(cases.size());
  for (const auto [one, tensors] : llvm::zip(cases, results)) {
    for (const ValueId result : one.program.results) {
      if (!testing::Test::HasFailure())
        tensors.push_back(ReadPrinted(printed, one.program.TypeOf(result)));
    }
  }
  return results;
}

}  // namespace keen

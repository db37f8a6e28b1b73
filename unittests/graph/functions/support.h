// Writing FunctionDefs, and the fixture that calls them in each tier and under each executor.
#ifndef KEEN_UNITTESTS_GRAPH_FUNCTIONS_SUPPORT_H_
#define KEEN_UNITTESTS_GRAPH_FUNCTIONS_SUPPORT_H_

#include <map>
#include <string>
#include <vector>

#include "lib/formats/protos/graph.pb.h"
#include "unittests/c_api/support/harness.h"

namespace keen::test {

using DTypes = std::vector<TF_DataType>;
using Names = std::vector<std::string>;

struct Attr {
  Attr() = default;
  Attr(TF_DataType dtype) { value.set_type(dtype); }
  Attr(int number) { value.set_i(number); }
  Attr(const DTypes& dtypes);
  static Attr Function(const std::string& name, const std::map<std::string, Attr>& attrs = {});
  static Attr Placeholder(const std::string& name);

  proto::AttrValue value;
};
using Attrs = std::map<std::string, Attr>;

class Def {
 public:
  explicit Def(const std::string& name) { message_.mutable_signature()->set_name(name); }

  Def& In(const std::string& name, TF_DataType dtype = TF_FLOAT);
  Def& Out(const std::string& source, TF_DataType dtype = TF_FLOAT);
  // Without attributes, T is float.
  Def& Node(const std::string& name, const std::string& op, const Names& inputs,
            const Attrs& attrs = {{"T", TF_FLOAT}});
  // A float, int32 or bool. Its value is "<name>:output:0".
  Def& Const(const std::string& name, TF_DataType dtype, const std::vector<double>& values,
             const Dims& shape = {});
  // For the latest node.
  Def& On(const std::string& device);
  // Replaces the dtype of every argument and result by an attribute "T".
  Def& Generic();

  proto::FunctionDef& message() { return message_; }
  std::string bytes() const { return message_.SerializeAsString(); }

 private:
  proto::FunctionDef message_;
};

// name(x) = op(x)
Def Unary(const std::string& name, const std::string& op);
// name(x) = callee(x)
Def Caller(const std::string& name, const std::string& callee);
// "Below" and "Step", for a While over (i, n, x) that adds 1 to i and to x until i is n.
std::vector<Def> CountingLoop();
// "Always" and "Same", for a While over (x).
std::vector<Def> EndlessLoop();

void AddFunction(TFE_Context* context, const Def& def);

// The parameters are a value of KEEN_JIT, and whether the executor is asynchronous.
class FunctionTest : public testing::TestWithParam<std::tuple<std::string, bool>> {
 protected:
  FunctionTest() { TFE_ContextSetExecutorForThread(context, executor); }

  Status TryAdd(const std::string& bytes) const;
  void Add(const Def& def) const { EXPECT_THAT(TryAdd(def.bytes()), IsOk()); }
  void Add(const std::vector<Def>& defs) const;
  void Remove(const char* name) const { TFE_ContextRemoveFunction(context, name, ExpectOk()); }

  // The op's error, wherever the executor reports it.
  Status Outcome(Op op) const;
  Status Outcome(const char* op, const Handles& inputs) const {
    return Outcome(Op(context, op, inputs));
  }
  Op While(const std::string& condition, const std::string& body, const Handles& state,
           const char* op = "While") const;

  const ScopedOption tier{"KEEN_JIT", std::get<0>(GetParam()).c_str()};
  const bool is_async = std::get<1>(GetParam());
  const Owned<TFE_Executor, TFE_DeleteExecutor> executor{TFE_NewExecutor(is_async, false, 0)};
  const Context context{2};
};

#define KEEN_TEST_IN_EVERY_MODE(suite)                                                   \
  INSTANTIATE_TEST_SUITE_P(                                                              \
      , suite, testing::Combine(testing::Values("never", "always"), testing::Bool()),    \
      [](const auto& test) {                                                             \
        return std::get<0>(test.param) + (std::get<1>(test.param) ? "_async" : "_sync"); \
      })

MATCHER_P2(Fails, code, text, "") {
  return arg.code() == code && arg.message().find(text) != std::string::npos;
}

}  // namespace keen::test

#endif  // KEEN_UNITTESTS_GRAPH_FUNCTIONS_SUPPORT_H_

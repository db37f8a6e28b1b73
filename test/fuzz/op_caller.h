// Makes a call of any op out of a fuzzer's bytes: mostly plausible, and now and then not.
#ifndef KEEN_TEST_FUZZ_OP_CALLER_H_
#define KEEN_TEST_FUZZ_OP_CALLER_H_

#include <fuzzer/FuzzedDataProvider.h>

#include <map>
#include <string>
#include <vector>

#include "lib/formats/protos/op_def.pb.h"
#include "tensorflow/c/eager/c_api.h"
#include "test/fuzz/fuzzer.h"

namespace keen::fuzz {

using Handle = std::shared_ptr<TFE_TensorHandle>;

struct Call {
  // Empty on failure.
  std::vector<Handle> Run(TFE_Context* context, TF_Status* status) const;
  // With the inputs' dtypes and shapes, and the attributes that are integers.
  std::string Describe() const;

  const proto::OpDef* op;
  std::map<std::string, proto::AttrValue> attrs;
  std::vector<Handle> inputs;
};

class OpCaller {
 public:
  OpCaller(FuzzedDataProvider& bytes, TFE_Context* context) : bytes_(bytes), context_(context) {}

  // Its inputs are new, or are among `values`.
  Call Next(const std::vector<Handle>& values);

 private:
  int Below(int count) { return bytes_.ConsumeIntegralInRange(0, count - 1); }
  bool Seldom() { return Below(16) == 15; }
  int64_t Integer();
  double Real();
  TF_DataType AnyDType();
  std::vector<int64_t> Shape();
  void AppendItem(const proto::OpDef::AttrDef& attr, const std::string& kind,
                  proto::AttrValue::ListValue& items);
  proto::AttrValue Attr(const proto::OpDef::AttrDef& attr);
  Handle NewValue(TF_DataType dtype);
  Handle Value(TF_DataType dtype, const std::vector<Handle>& values);

  FuzzedDataProvider& bytes_;
  TFE_Context* context_;
  std::vector<int64_t> last_shape_;
};

}  // namespace keen::fuzz

#endif  // KEEN_TEST_FUZZ_OP_CALLER_H_

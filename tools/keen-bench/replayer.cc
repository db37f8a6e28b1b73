#include "replayer.h"

#include <cstdint>
#include <iostream>

#include "figures.h"
#include "library.h"

namespace keen::bench {
namespace {

template <typename T>
T Read() {
  T value{};
  if (!(std::cin >> value)) Die("the program is malformed");
  return value;
}

template <typename T>
std::vector<T> ReadList() {
  std::vector<T> items(Read<size_t>());
  for (T& item : items) item = Read<T>();
  return items;
}

TFE_TensorHandle* MakeNoise(const std::vector<int64_t>& dims, uint32_t seed, float scale,
                            float offset) {
  size_t count = 1;
  for (int64_t dim : dims) count *= dim;
  std::vector<float> values(count);
  for (uint32_t i = 0; i < count; ++i) values[i] = NoiseAt(i, seed) * scale + offset;
  return NewHandle(TF_FLOAT, dims, values.data());
}

TFE_TensorHandle* ReadConstant() {
  auto type = Read<std::string>();
  if (type == "float") return NewHandle(TF_FLOAT, {}, std::vector{Read<float>()}.data());
  if (type == "int") return NewHandle(TF_INT32, {}, std::vector{Read<int32_t>()}.data());
  auto values = ReadList<int32_t>();
  return NewHandle(TF_INT32, {std::ssize(values)}, values.data());
}

AttrSetter ReadAttr() {
  auto name = Read<std::string>();
  auto type = Read<std::string>();
  if (type == "bool") {
    return [name, value = Read<bool>()](TFE_Op* op) {
      CALL(TFE_OpSetAttrBool, op, name.c_str(), value);
    };
  }
  if (type == "int") {
    return [name, value = Read<int64_t>()](TFE_Op* op) {
      CALL(TFE_OpSetAttrInt, op, name.c_str(), value);
    };
  }
  if (type == "str") {
    return [name, value = Read<std::string>()](TFE_Op* op) {
      CALL(TFE_OpSetAttrString, op, name.c_str(), value.data(), value.size());
    };
  }
  if (type != "ints") Die("unknown attribute type " + type);
  return [name, values = ReadList<int64_t>()](TFE_Op* op) {
    CALL(TFE_OpSetAttrIntList, op, name.c_str(), values.data(), values.size());
  };
}

TFE_Op* NewOp(TFE_Context* context, const std::string& name) {
  TFE_Op* op = CALL(TFE_NewOp, context, name.c_str(), status);
  TF_Code code = CALL(TF_GetCode, status);
  if (code == TF_NOT_FOUND) Die("lacks the op " + name);
  if (code != TF_OK) Die(CALL(TF_Message, status));
  return op;
}

}  // namespace

Replayer::Replayer(const std::string& device) : target_(device) {
  for (std::string kind; std::cin >> kind;) ReadRecord(kind);
  if (ops_.empty()) Die("the program has no op");
  PlanReleases();
  if (target_.is_gpu) target_.Wait();
}

void Replayer::IssueStep(int number) {
  for (auto& [slot, sets] : inputs_) {
    handles_[slot] = CALL(TFE_TensorHandleCopySharingTensor, sets[number % 2], status);
  }
  for (const Op& op : ops_) Execute(op);
  for (auto [param, next] : carries_) {
    Release(param);
    handles_[param] = handles_[next];
  }
}

void Replayer::RunStep(int number) {
  if (!target_.is_gpu) return CALL(TF_DeleteTensor, RunStepAndRead(number));
  IssueStep(number);
  target_.Wait();
  Release(result_);
}

TF_Tensor* Replayer::RunStepAndRead(int number) {
  IssueStep(number);
  TF_Tensor* tensor = CALL(TFE_TensorHandleResolve, handles_[result_], status);
  CheckStatus();
  Release(result_);
  return tensor;
}

void Replayer::ReadRecord(const std::string& kind) {
  if (kind == "op") return ReadOp();
  int slot = Slot(Read<std::string>());
  if (kind == "result") {
    result_ = slot;
  } else if (kind == "carry") {
    carries_[slot] = Slot(Read<std::string>());
  } else if (kind == "const") {
    handles_[slot] = target_.Resident(ReadConstant());
  } else {
    auto dims = ReadList<int64_t>();
    auto scale = Read<float>();
    auto offset = Read<float>();
    auto noise = [&](int set) {
      return target_.Resident(MakeNoise(dims, 2 * slot + set, scale, offset));
    };
    if (kind == "input") {
      inputs_[slot] = {noise(0), noise(1)};
    } else {
      handles_[slot] = noise(0);
    }
  }
}

void Replayer::ReadOp() {
  Op& op = ops_.emplace_back();
  op.name = Read<std::string>();
  for (const auto& name : ReadList<std::string>()) op.outputs.push_back(Slot(name));
  for (const auto& name : ReadList<std::string>()) op.inputs.push_back(Slot(name));
  for (int i = Read<int>(); i > 0; --i) op.attrs.push_back(ReadAttr());
}

// Frees each temporary after its last use, as a reference-counting client does.
void Replayer::PlanReleases() {
  std::map<int, Op*> last_use;
  for (Op& op : ops_) {
    for (int slot : op.outputs) last_use[slot] = &op;
    for (int slot : op.inputs) {
      if (last_use.contains(slot) || inputs_.contains(slot)) last_use[slot] = &op;
    }
  }
  last_use.erase(result_);
  for (auto [param, next] : carries_) last_use.erase(next);
  for (auto [slot, op] : last_use) op->releases.push_back(slot);
}

void Replayer::Execute(const Op& op) {
  TFE_Op* call = NewOp(target_.context, op.name);
  for (int slot : op.inputs) CALL(TFE_OpAddInput, call, handles_[slot], status);
  for (const AttrSetter& set : op.attrs) set(call);
  int count = op.outputs.size();
  CALL(TFE_Execute, call, &handles_[op.outputs[0]], &count, status);  // The slots are adjacent.
  CheckStatus();
  CALL(TFE_DeleteOp, call);
  for (int slot : op.releases) Release(slot);
}

int Replayer::Slot(const std::string& name) {
  int slot = slots_.try_emplace(name, slots_.size()).first->second;
  handles_.resize(slots_.size());
  return slot;
}

void Replayer::Release(int slot) { CALL(TFE_DeleteTensorHandle, handles_[slot]); }

}  // namespace keen::bench

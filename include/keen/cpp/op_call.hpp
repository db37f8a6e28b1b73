// How the functions of keen/ops.hpp run their ops.
#ifndef KEEN_CPP_OP_CALL_HPP_
#define KEEN_CPP_OP_CALL_HPP_

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "keen/cpp/function.hpp"
#include "keen/cpp/op.hpp"
#include "keen/cpp/op_input.hpp"

namespace keen {
inline namespace v1 {
namespace detail {

class OpCall {
 public:
  // An input or a list of them, and what the op's definition says of its dtype.
  struct Argument {
    // Of a fixed dtype.
    template <typename Given>
    Argument(const Given& given, TF_DataType fixed) : Argument(given, "", fixed) {
      is_fixed = true;
    }
    // Of the dtype `attr`, which is `for_ints` if nothing but ints decides it. Without an
    // attribute, each item has its own dtype.
    Argument(const ops::Input& input, std::string_view attr, TF_DataType for_ints = TF_INT32)
        : items(&input), count(1), is_list(false), type_attr(attr), dtype(for_ints) {}
    Argument(const ops::InputList& list, std::string_view attr = "",
             TF_DataType for_ints = TF_INT32)
        : items(list.items_.data()),
          count(list.items_.size()),
          is_list(true),
          type_attr(attr),
          dtype(for_ints) {}

    const ops::Input* items;
    size_t count;
    bool is_list;
    bool is_fixed = false;
    std::string_view type_attr;
    TF_DataType dtype;
  };

  OpCall(const char* name, std::initializer_list<Argument> arguments) : op_(name) {
    size_t position = 0;
    for (const Argument& argument : arguments) {
      const ops::Input* decider = Decider(argument.type_attr, arguments);
      Tensors tensors;
      for (size_t i = 0; i < argument.count; ++i, ++position) {
        try {
          tensors.push_back(Convert(argument, argument.items[i], decider));
        } catch (const Error& error) {
          throw Error(error.code(),
                      name + (": input " + std::to_string(position) + ": " + error.what()));
        }
      }
      if (argument.is_list) {
        op_.InputList(tensors);
      } else {
        op_.Input(tensors[0]);
      }
    }
  }

  OpCall& Set(const char* name, bool value) { return Done(op_.Bool(name, value)); }
  OpCall& Set(const char* name, int64_t value) { return Done(op_.Int(name, value)); }
  OpCall& Set(const char* name, float value) { return Done(op_.Float(name, value)); }
  OpCall& Set(const char* name, TF_DataType value) { return Done(op_.Type(name, value)); }
  OpCall& Set(const char* name, const std::string& value) { return Done(op_.String(name, value)); }
  OpCall& Set(const char* name, const PartialShape& value) { return Done(op_.Dims(name, value)); }
  // A null tensor leaves the default.
  OpCall& Set(const char* name, const Tensor& value) {
    return value.is_null() ? *this : Done(op_.Constant(name, value));
  }
  OpCall& Set(const char* name, const Function& value) {
    return Done(op_.Function(name, Register(value)));
  }
  OpCall& Set(const char* name, const std::vector<int64_t>& values) {
    return Done(op_.Ints(name, values));
  }
  OpCall& Set(const char* name, const std::vector<float>& values) {
    return Done(op_.Floats(name, values));
  }
  OpCall& Set(const char* name, const std::vector<TF_DataType>& values) {
    return Done(op_.Types(name, values));
  }
  OpCall& Set(const char* name, const std::vector<std::string>& values) {
    return Done(op_.Strings(name, values));
  }
  OpCall& Set(const char* name, const std::vector<PartialShape>& values) {
    return Done(op_.DimsList(name, values));
  }
  OpCall& Set(const char* name, const std::vector<Function>& values) {
    std::vector<std::string> names;
    names.reserve(values.size());
    for (const Function& value : values) names.push_back(Register(value));
    return Done(op_.Functions(name, names));
  }

  Tensor Result() { return op_.Result(); }
  // The tensors of each of the op's outputs.
  std::vector<Tensors> Run(std::initializer_list<const char*> outputs) {
    std::vector<Tensors> groups;
    int count = 0;
    for (const char* output : outputs) {
      const int length = Checked(TFE_OpGetOutputLength, op_.get(), output);
      groups.emplace_back(length);
      count += length;
    }
    Tensors results = op_.Results(count);
    results.resize(count);  // A custom device may give fewer.
    auto next = results.begin();
    for (Tensors& group : groups) {
      for (Tensor& tensor : group) tensor = std::move(*next++);
    }
    return groups;
  }

 private:
  // The input that decides the type attribute, or null.
  static const ops::Input* Decider(std::string_view attr,
                                   std::initializer_list<Argument> arguments) {
    const ops::Input* decider = nullptr;
    for (const Argument& argument : arguments) {
      if (attr.empty() || argument.type_attr != attr) continue;
      for (size_t i = 0; i < argument.count; ++i) decider = argument.items[i].Decider(decider);
    }
    return decider;
  }

  static Tensor Convert(const Argument& argument, const ops::Input& item,
                        const ops::Input* decider) {
    return item.ToTensor(argument.is_fixed ? argument.dtype
                                           : item.Decider(decider)->Choice(argument.dtype));
  }

  static const std::string& Register(const Function& function) {
    function.AddTo(CurrentContext());
    return function.name();
  }

  OpCall& Done(Op& /*op*/) { return *this; }

  Op op_;
};

}  // namespace detail
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_OP_CALL_HPP_

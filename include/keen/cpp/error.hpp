// Statuses as exceptions.
#ifndef KEEN_CPP_ERROR_HPP_
#define KEEN_CPP_ERROR_HPP_

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "tensorflow/c/tf_status.h"

// The inline namespace keeps these names apart from those inside the library.
namespace keen {
inline namespace v1 {

class Error : public std::runtime_error {
 public:
  Error(TF_Code code, const std::string& message) : std::runtime_error(message), code_(code) {}

  TF_Code code() const { return code_; }

 private:
  TF_Code code_;
};

// Calls a function of the C API with a status as its last argument, and throws if it fails.
template <typename Function, typename... Arguments>
auto Checked(Function function, Arguments... arguments) {
  const std::unique_ptr<TF_Status, void (*)(TF_Status*)> status(TF_NewStatus(), TF_DeleteStatus);
  const auto check = [&] {
    const TF_Code code = TF_GetCode(status.get());
    if (code != TF_OK) throw Error(code, TF_Message(status.get()));
  };
  if constexpr (std::is_void_v<decltype(function(arguments..., nullptr))>) {
    function(arguments..., status.get());
    check();
  } else {
    const auto result = function(arguments..., status.get());
    check();
    return result;
  }
}

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_ERROR_HPP_

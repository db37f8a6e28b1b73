// Passes null for each pointer argument of a function.
#ifndef KEEN_UNITTESTS_C_API_SUPPORT_NULL_ARGUMENTS_H_
#define KEEN_UNITTESTS_C_API_SUPPORT_NULL_ARGUMENTS_H_

#include <tuple>

#include "unittests/c_api/support/client.h"

namespace keen::test {

// Calls `function` with `arguments` and a status, once with each pointer in turn replaced by null.
template <typename Result, typename... Parameters, typename... Arguments>
void ExpectEachNullRefused(Result (*function)(Parameters...), const Arguments&... arguments) {
  const auto try_position = [&]<size_t position>() {
    const Status status;
    std::tuple<Parameters...> call(arguments..., status);
    auto& argument = std::get<position>(call);
    using Argument = std::remove_reference_t<decltype(argument)>;
    if constexpr (std::is_pointer_v<Argument>) {
      if (argument == nullptr) return;
      argument = nullptr;
      std::apply(function, call);
      EXPECT_THAT(status, IsInvalid()) << "argument " << position;
      std::get<sizeof...(Arguments)>(call) = nullptr;
      std::apply(function, call);
    }
  };
  [&]<size_t... positions>(std::index_sequence<positions...>) {
    (try_position.template operator()<positions>(), ...);
  }(std::index_sequence_for<Arguments...>());
}

#define EXPECT_NULL_REFUSED(function, ...)        \
  do {                                            \
    SCOPED_TRACE(#function);                      \
    ExpectEachNullRefused(function, __VA_ARGS__); \
  } while (false)

}  // namespace keen::test

#endif  // KEEN_UNITTESTS_C_API_SUPPORT_NULL_ARGUMENTS_H_

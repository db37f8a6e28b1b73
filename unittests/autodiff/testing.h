// What the tests on the C++ wrapper share.
#ifndef KEEN_UNITTESTS_AUTODIFF_TESTING_H_
#define KEEN_UNITTESTS_AUTODIFF_TESTING_H_

#include <memory>
#include <vector>

#include "gmock/gmock.h"
#include "keen/keen.hpp"
#include "keen/statistics.h"

namespace keen {

using testing::ElementsAre;
using testing::HasSubstr;

inline Tensor Floats(const std::vector<float>& values) { return {{std::ssize(values)}, values}; }

// For a callable that throws a keen::Error.
inline auto Fails(TF_Code code, const std::string& text = "") {
  return testing::Throws<Error>(testing::AllOf(testing::Property(&Error::code, code),
                                               testing::Property(&Error::what, HasSubstr(text))));
}

// A new context with two CPUs, which is the thread's for the test. The parameter is whether it is
// asynchronous.
class ContextTest : public testing::TestWithParam<bool> {
 protected:
  static TFE_Context* NewContext(bool is_async) {
    const std::unique_ptr<TFE_ContextOptions, void (*)(TFE_ContextOptions*)> options(
        TFE_NewContextOptions(), TFE_DeleteContextOptions);
    TFE_ContextOptionsSetAsync(options.get(), is_async);
    TFE_Context* made = Checked(TFE_NewContext, options.get());
    Checked(TFE_SetLogicalCpuDevices, made, 2, "");
    return made;
  }

  const std::unique_ptr<TFE_Context, void (*)(TFE_Context*)> context{NewContext(GetParam()),
                                                                     TFE_DeleteContext};
  const ContextScope scope{context.get()};
};

#define KEEN_TEST_UNDER_BOTH_EXECUTORS(suite)        \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Bool(), \
                           [](const auto& test) { return test.param ? "async" : "sync"; })

}  // namespace keen

#endif  // KEEN_UNITTESTS_AUTODIFF_TESTING_H_

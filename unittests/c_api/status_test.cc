#include <cerrno>
#include <map>

#include "unittests/c_api/support/client.h"

namespace keen::test {
namespace {

using Payloads = std::map<std::string, std::string>;

Payloads PayloadsOf(const Status& status) {
  Payloads payloads;
  const auto visit = [](const char* key, const char* value, void* capture) {
    (*static_cast<Payloads*>(capture))[key] = value;
  };
  TF_ForEachPayload(status, visit, &payloads);
  return payloads;
}

TEST(Status, HoldsACodeAndACopyOfTheMessage) {
  const Status status;
  EXPECT_THAT(status, IsOk());
  EXPECT_EQ(status.message(), "");
  for (int code = TF_CANCELLED; code <= TF_UNAUTHENTICATED; ++code) {
    TF_SetStatus(status, static_cast<TF_Code>(code), std::to_string(code).c_str());
    EXPECT_EQ(status.code(), code);
    EXPECT_EQ(status.message(), std::to_string(code));
  }
  TF_SetStatus(status, TF_OK, "dropped");
  EXPECT_EQ(status.message(), "");
}

TEST(Status, TakesItsOwnMessage) {
  const Status status;
  TF_SetStatus(status, TF_ABORTED, std::string(100, 'x').c_str());
  TF_SetStatus(status, TF_INTERNAL, TF_Message(status) + 1);
  EXPECT_EQ(status.message(), std::string(99, 'x'));
}

TEST(Status, OnlyAnErrorHasPayloads) {
  const Status status;
  TF_SetPayload(status, "ignored", "0");
  EXPECT_THAT(PayloadsOf(status), IsEmpty());
  TF_SetStatus(status, TF_ABORTED, "");
  TF_SetPayload(status, "a", "1");
  TF_SetPayload(status, "a", "2");
  TF_SetPayload(status, "b", "3");
  EXPECT_EQ(PayloadsOf(status), (Payloads{{"a", "2"}, {"b", "3"}}));
  TF_SetStatus(status, TF_INTERNAL, "");
  EXPECT_THAT(PayloadsOf(status), IsEmpty());
}

TEST(Status, TranslatesErrno) {
  const Status status;
  TF_SetStatusFromIOError(status, ENOENT, "weights.bin");
  EXPECT_THAT(status, HasCode(TF_NOT_FOUND));
  EXPECT_THAT(status.message(), HasSubstr("weights.bin"));
}

TEST(Status, SuccessOverwritesAnOldError) {
  const Status status;
  TF_SetStatus(status, TF_ABORTED, "old");
  TFE_TensorHandleNumDims(Scalar(1), status);
  EXPECT_THAT(status, IsOk());
  EXPECT_EQ(status.message(), "");
}

TEST(Buffer, CopiesItsBytes) {
  std::string bytes("a\0b", 3);
  const Buffer buffer(TF_NewBufferFromString(bytes.data(), 3));
  bytes[0] = 'z';
  EXPECT_EQ(buffer.bytes(), std::string("a\0b", 3));
}

}  // namespace
}  // namespace keen::test

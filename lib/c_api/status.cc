#include <cerrno>
#include <system_error>

#include "lib/c_api/boundary.h"

namespace keen::c_api {

void SetStatus(TF_Status* status, TF_Code code, absl::string_view message) noexcept {
  if (status == nullptr) return;
  status->code = code;
  try {
    // `message` may point into the status itself.
    status->message = code == TF_OK ? "" : std::string(message);
  } catch (const std::bad_alloc&) {
    status->message.clear();
  }
  status->payloads.clear();
}

}  // namespace keen::c_api

using keen::c_api::Guard;
using keen::c_api::SetStatus;

TF_Status* TF_NewStatus() { return new (std::nothrow) TF_Status; }

void TF_DeleteStatus(TF_Status* status) { delete status; }

TF_Code TF_GetCode(const TF_Status* status) {
  return status != nullptr ? status->code : TF_INVALID_ARGUMENT;
}

const char* TF_Message(const TF_Status* status) {
  return status != nullptr ? status->message.c_str() : "status is null";
}

void TF_SetStatus(TF_Status* status, TF_Code code, const char* message) {
  const int raw = keen::c_api::RawValue(code);
  const bool is_known = raw >= TF_OK && raw <= TF_UNAUTHENTICATED;
  SetStatus(status, is_known ? code : TF_UNKNOWN, message != nullptr ? message : "");
}

void TF_SetStatusFromIOError(TF_Status* status, int error_code, const char* context) {
  Guard(status, [&] {
    return keen::Error(absl::ErrnoToStatusCode(error_code), context != nullptr ? context : "", "; ",
                       std::generic_category().message(error_code));
  });
}

void TF_SetPayload(TF_Status* status, const char* key, const char* value) {
  if (status == nullptr || status->code == TF_OK || key == nullptr || value == nullptr) return;
  Guard(nullptr, [&] {
    status->payloads[key] = value;
    return absl::OkStatus();
  });
}

void TF_ForEachPayload(const TF_Status* status, TF_PayloadVisitor visitor, void* capture) {
  if (status == nullptr || visitor == nullptr) return;
  for (const auto& [key, value] : status->payloads) visitor(key.c_str(), value.c_str(), capture);
}

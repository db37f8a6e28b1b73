#include "lib/distributed/cluster/net/address.h"

#include <netdb.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "lib/support/file.h"
#include "lib/support/options.h"
#include "lib/support/status.h"

namespace keen::cluster {
namespace {

// Far more than a bundle of all public authorities takes.
constexpr size_t kMaxPemBytes = size_t{64} << 20;

// Of a name's addresses, every task takes the first for IPv4, or else the first.
absl::StatusOr<std::string> LookUp(const std::string& host) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), nullptr, &hints, &found); error != 0)
    return Error(absl::StatusCode::kUnavailable, "cannot look up ", host, ": ",
                 gai_strerror(error));
  const absl::Cleanup free = [found] { freeaddrinfo(found); };
  const addrinfo* chosen = found;
  while (chosen != nullptr && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
  if (chosen == nullptr) chosen = found;
  std::array<char, NI_MAXHOST> numeric{};
  getnameinfo(chosen->ai_addr, chosen->ai_addrlen, numeric.data(), numeric.size(), nullptr, 0,
              NI_NUMERICHOST);
  return numeric.data();
}

bool IsLoopback(const std::string& numeric) {
  return numeric.starts_with("127.") || numeric == "::1";
}

// Whether `host` is the name that other machines know this one by, but means loopback here.
// Debian's installer maps it to 127.0.1.1, and some others to 127.0.0.1.
bool HidesOwnAddress(const std::string& host, const std::string& numeric) {
  std::array<char, HOST_NAME_MAX + 1> own{};
  gethostname(own.data(), own.size() - 1);
  const auto without_domain = [](absl::string_view name) { return name.substr(0, name.find('.')); };
  const absl::string_view name = without_domain(host);
  if (!IsLoopback(numeric) || std::ranges::all_of(name, absl::ascii_isdigit) ||
      absl::EqualsIgnoreCase(name, "localhost"))
    return false;
  return numeric == "127.0.1.1" || absl::EqualsIgnoreCase(name, without_domain(own.data()));
}

absl::StatusOr<std::string> ReadPem(absl::string_view option, const std::string& path) {
  absl::StatusOr<std::string> text = ReadWholeFile(path, kMaxPemBytes);
  if (text.ok() && absl::StrContains(*text, "-----BEGIN ")) return text;
  return InvalidArgument(option, " is \"", path, "\"; expected a PEM file that can be read, as ",
                         "each of KEEN_TLS_CA, KEEN_TLS_CERT and KEEN_TLS_KEY must be");
}

}  // namespace

Millis TimeoutOrDefault(int64_t milliseconds) {
  // About 30 years. Much more would overflow the clock.
  constexpr int64_t kLongest = 1'000'000'000'000;
  return Millis(milliseconds > 0 ? std::min(milliseconds, kLongest)
                                 : CurrentOptions().cluster_timeout_ms);
}

absl::StatusOr<Address> Address::Parse(absl::string_view text) {
  const size_t colon = text.rfind(':');
  absl::string_view host = text.substr(0, colon);
  const absl::string_view port = colon != absl::string_view::npos ? text.substr(colon + 1) : "";
  const bool is_bracketed = absl::EndsWith(host, "]") && absl::ConsumePrefix(&host, "[");
  if (is_bracketed) host.remove_suffix(1);
  const auto is_allowed = [&](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains(is_bracketed ? ":.%" : "-._", c);
  };
  Address address{std::string(host)};
  if (!host.empty() && host.size() < 256 && std::ranges::all_of(host, is_allowed) &&
      std::ranges::all_of(port, absl::ascii_isdigit) && absl::SimpleAtoi(port, &address.port) &&
      address.port <= 65535)
    return address;
  return InvalidArgument("\"", absl::CHexEscape(text.substr(0, 300)),
                         "\" is no address; expected host:port or [IPv6]:port");
}

std::string Address::ToString() const {
  return absl::StrContains(host, ':') ? absl::StrCat("[", host, "]:", port)
                                      : absl::StrCat(host, ":", port);
}

absl::StatusOr<Endpoint> Endpoint::Resolve(const Address& address, Use use) {
  const Options& options = CurrentOptions();
  Endpoint endpoint;
  endpoint.host_name_ = address.host;
  KEEN_ASSIGN_OR_RETURN(std::string numeric, LookUp(address.host));
  if (!options.tls_authority_file.empty() || !options.tls_certificate_file.empty() ||
      !options.tls_key_file.empty()) {
    KEEN_ASSIGN_OR_RETURN(endpoint.authority_, ReadPem("KEEN_TLS_CA", options.tls_authority_file));
    KEEN_ASSIGN_OR_RETURN(endpoint.certificate_,
                          ReadPem("KEEN_TLS_CERT", options.tls_certificate_file));
    KEEN_ASSIGN_OR_RETURN(endpoint.key_, ReadPem("KEEN_TLS_KEY", options.tls_key_file));
  }
  endpoint.same_user_only_ = endpoint.authority_.empty() && !options.cluster_insecure;
  if (endpoint.same_user_only_ && !IsLoopback(numeric)) {
    return Error(absl::StatusCode::kFailedPrecondition, address.ToString(),
                 " is not a loopback address; set KEEN_TLS_CA, KEEN_TLS_CERT and KEEN_TLS_KEY, or "
                 "on a network that you trust KEEN_CLUSTER_INSECURE=1");
  }
  // gRPC takes this for all addresses of both families.
  if (use == kListen && !endpoint.same_user_only_ && HidesOwnAddress(address.host, numeric))
    numeric = "::";
  endpoint.numeric_address_ = Address{numeric, address.port}.ToString();
  return endpoint;
}

KEEN_Endpoint Endpoint::View(Millis silence) const {
  const auto pem = [](const std::string& text) { return text.empty() ? nullptr : text.c_str(); };
  return {KEEN_ENDPOINT_SIZE, numeric_address_.c_str(), host_name_.c_str(),
          pem(authority_),    pem(certificate_),        pem(key_),
          kMaxMessageBytes,   silence.count(),          same_user_only_ ? 1 : 0};
}

}  // namespace keen::cluster

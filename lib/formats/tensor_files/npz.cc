#include "lib/formats/tensor_files/npz.h"

#include <fcntl.h>
#include <unistd.h>
#include <zip.h>

#include <array>
#include <cerrno>
#include <deque>
#include <memory>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "lib/formats/tensor_files/npy.h"
#include "lib/support/draft.h"
#include "lib/support/mutex.h"
#include "lib/support/system_limits.h"

namespace keen::tensor_files {
namespace {

constexpr absl::string_view kSuffix = ".npy";
// The most that deflate can achieve.
constexpr uint64_t kMaxCompression = 1032;

using Zip = std::unique_ptr<zip_t, decltype(&zip_discard)>;

struct Archive {
  Zip zip;
  Mutex mutex;
};

absl::Status Damaged(absl::string_view reason) {
  return InvalidArgument("is damaged or cut short: ", reason);
}

std::string ReasonOf(int code) {
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  std::string reason = zip_error_strerror(&error);
  zip_error_fini(&error);
  return reason;
}

absl::StatusOr<HostTensor> ReadMember(Archive& archive, uint64_t index, uint64_t size) {
  const std::scoped_lock lock(archive.mutex);
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> member(
      zip_fopen_index(archive.zip.get(), index, 0), zip_fclose);
  if (!member) return Damaged(zip_strerror(archive.zip.get()));
  const auto read = [&](char* target, size_t count, size_t expected) {
    const int64_t got = zip_fread(member.get(), target, count);
    if (got < 0) return Damaged(zip_file_strerror(member.get()));
    return got == expected ? absl::OkStatus() : Damaged("its size is not the stated one");
  };
  KEEN_ASSIGN_OR_RETURN(HostTensor tensor, ReadNpy(size, [&](char* target, size_t count) {
                          return read(target, count, count);
                        }));
  // Reaching the end verifies the checksum.
  char more = 0;
  KEEN_RETURN_IF_ERROR(read(&more, 1, 0));
  return tensor;
}

// `unclaimed` is what the earlier members have left of the file, since members that share their
// bytes are how a small archive grows without bound.
absl::Status CheckMember(const zip_stat_t& member, uint64_t unclaimed) {
  if (absl::EndsWith(member.name, "/data.pkl"))
    return InvalidArgument("is a PyTorch .pt file, which is a pickle; save it as safetensors");
  const std::string name = Quoted(member.name);
  if (!absl::EndsWith(member.name, kSuffix))
    return InvalidArgument("is a zip archive that holds ", name, "; expected only .npy files");
  if ((member.comp_method != ZIP_CM_STORE && member.comp_method != ZIP_CM_DEFLATE) ||
      member.encryption_method != ZIP_EM_NONE)
    return InvalidArgument(name, " is encrypted, or compressed other than by deflate");
  if (member.comp_size > unclaimed || member.size / kMaxCompression > member.comp_size)
    return Damaged(absl::StrCat(name, " claims ", member.size, " bytes, which it cannot have"));
  return absl::OkStatus();
}

absl::Status ListMembers(const File& file, TensorFile& opened) {
  const int descriptor = fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0);
  if (descriptor < 0) return absl::ErrnoToStatus(errno, "cannot be opened");
  int code = 0;
  zip_t* zip = zip_fdopen(descriptor, 0, &code);
  if (zip == nullptr) {
    close(descriptor);
    return Damaged(ReasonOf(code));
  }
  const auto archive = std::make_shared<Archive>(Zip(zip, zip_discard));
  uint64_t packed = 0;
  uint64_t unpacked = 0;
  for (int64_t i = 0; i < zip_get_num_entries(zip, 0); ++i) {
    zip_stat_t member;
    if (zip_stat_index(zip, i, 0, &member) != 0) return Damaged(zip_strerror(zip));
    KEEN_RETURN_IF_ERROR(CheckMember(member, file.size() - packed));
    packed += member.comp_size;
    unpacked += member.size;
    const std::string name(absl::StripSuffix(member.name, kSuffix));
    const auto read = [archive, i, size = member.size](Access /*access*/) {
      return ReadMember(*archive, i, size);
    };
    if (!opened.tensors.emplace(name, read).second)
      return InvalidArgument("has two arrays named ", Quoted(name));
  }
  if (unpacked <= packed + MachineMemoryBytes()) return absl::OkStatus();
  return Error(absl::StatusCode::kResourceExhausted, "unpacks to ", unpacked,
               " bytes; the machine has ", MachineMemoryBytes());
}

// Where libzip writes an archive to. It goes back to complete each member's header.
class Sink {
 public:
  explicit Sink(File& file) : file_(file) {}

  // A zip_source_callback, for an archive that is not there yet.
  static int64_t Serve(void* self, void* data, uint64_t size, zip_source_cmd_t command) {
    return static_cast<Sink*>(self)->Serve(data, size, command);
  }
  const absl::Status& status() const { return status_; }

 private:
  int64_t Serve(void* data, uint64_t size, zip_source_cmd_t command) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
      case ZIP_SOURCE_WRITE:
        status_.Update(file_.Append({static_cast<const char*>(data), size}));
        return status_.ok() ? static_cast<int64_t>(size) : -1;
      case ZIP_SOURCE_SEEK_WRITE: {
        const auto& seek = *static_cast<const zip_source_args_seek_t*>(data);
        return Seek(seek.offset, seek.whence) < 0 ? -1 : 0;
      }
      case ZIP_SOURCE_TELL_WRITE:
        return Seek(0, SEEK_CUR);
      default:
        return 0;
    }
  }

  int64_t Seek(int64_t offset, int whence) {
    const int64_t position = lseek(file_.descriptor(), offset, whence);
    if (position < 0) status_.Update(absl::ErrnoToStatus(errno, file_.path()));
    return position;
  }

  File& file_;
  absl::Status status_;
};

// `array` must outlive the archive.
bool AddMember(zip_t* zip, const std::string& name, const EncodedNpy& array) {
  const auto fragment = [](absl::string_view bytes) {
    return zip_buffer_fragment_t{reinterpret_cast<uint8_t*>(const_cast<char*>(bytes.data())),
                                 bytes.size()};
  };
  const std::array fragments = {fragment(array.header), fragment(array.data())};
  zip_source_t* source = zip_source_buffer_fragment(zip, fragments.data(), fragments.size(), 0);
  const int64_t index =
      zip_file_add(zip, absl::StrCat(name, kSuffix).c_str(), source, ZIP_FL_ENC_UTF_8);
  if (index < 0) zip_source_free(source);
  // With NumPy's fixed date, 1980-01-01, the same tensors give the same file.
  constexpr uint16_t kDate = (1 << 5) | 1;
  return index >= 0 && zip_set_file_compression(zip, index, ZIP_CM_STORE, 0) == 0 &&
         zip_file_set_dostime(zip, index, 0, kDate, 0) == 0;
}

absl::Status WriteArchive(const std::string& path, const NamedValues& tensors, File& file) {
  // libzip writes nothing for an archive without members, which is just an end record of zeros.
  if (tensors.empty()) return file.Append("PK\5\6" + std::string(18, '\0'));
  Sink sink(file);
  std::deque<EncodedNpy> arrays;
  zip_source_t* source = zip_source_function_create(Sink::Serve, &sink, nullptr);
  Zip zip(zip_open_from_source(source, ZIP_CREATE | ZIP_TRUNCATE, nullptr), zip_discard);
  if (!zip) {
    zip_source_free(source);
    return absl::ResourceExhaustedError("cannot start a zip archive");
  }
  for (const auto& [name, tensor] : tensors) {
    const std::string context = absl::StrCat(path, ": ", Quoted(name));
    absl::StatusOr<EncodedNpy> array = EncodeNpy(tensor);
    KEEN_RETURN_IF_ERROR(WithContext(context, array.status()));
    if (name.size() + kSuffix.size() > UINT16_MAX ||
        !AddMember(zip.get(), name, arrays.emplace_back(*std::move(array))))
      return InvalidArgument(context, ": expected a name in UTF-8, of under 64 KB");
  }
  zip_t* closing = zip.release();
  if (zip_close(closing) == 0) return absl::OkStatus();
  zip.reset(closing);
  KEEN_RETURN_IF_ERROR(sink.status());
  return InvalidArgument(path, ": ", zip_strerror(closing));
}

}  // namespace

absl::StatusOr<TensorFile> OpenNpz(const File& file) {
  TensorFile opened{.path = file.path()};
  KEEN_RETURN_IF_ERROR(WithContext(file.path(), ListMembers(file, opened)));
  return opened;
}

absl::Status SaveNpz(const std::string& path, const NamedValues& tensors) {
  return ReplaceFile(path, [&](File& file) { return WriteArchive(path, tensors, file); });
}

}  // namespace keen::tensor_files

// Datasets of the lines or the records of local files.
#include "lib/host_ops/io/files.h"

#include "lib/formats/records/record_reader.h"
#include "lib/host_ops/datasets/definition.h"
#include "lib/support/file.h"
#include "lib/support/string_elements.h"

namespace keen::host_ops::datasets {
namespace {

using records::Compression;
using records::RecordReader;
using Record = absl::StatusOr<std::optional<std::string>>;
// Is given the number of the file, and the number of records that have been read from it.
using ReadFunction = std::function<Record(RecordReader&, int64_t, int64_t)>;

// A file that cannot be read fails once, and the next call goes on with the one after it.
class ReadingPass {
 public:
  ReadingPass(const DatasetCall& call, std::optional<Compression> compression, ReadFunction read)
      : names_(call.Values("filenames")[0]), compression_(compression), read_(std::move(read)) {
    ops::RequireRank("filenames", names_.type.shape, 0, 1);
    call.Int("buffer_size", -1);
  }

  MaybeElement operator()(const CallSite& site) {
    while (reader_ || Open(site)) {
      const Record record = read_(*reader_, file_, records_++);
      if (!record.ok() || !*record) reader_ = nullptr;
      RequireOk(WithContext(StringAt(names_, file_), record.status()));
      if (!*record) continue;
      HostTensor text = Allocate(DType::kString, {});
      SetString(text, 0, **record);
      return Element{std::move(text)};
    }
    return std::nullopt;
  }

 private:
  bool Open(const CallSite& site) {
    if (file_ + 1 == names_.type.element_count()) return false;
    const auto file = std::make_shared<File>(
        Unwrap(File::OpenToRead(LocalPath(*site.context, StringAt(names_, ++file_)))));
    reader_ = std::make_shared<RecordReader>(
        [file](uint64_t offset, size_t size, char* target) {
          return file->ReadUpTo(offset, size, target);
        },
        compression_);
    records_ = 0;
    return true;
  }

  HostTensor names_;
  std::optional<Compression> compression_;
  ReadFunction read_;
  int64_t file_ = -1;
  int64_t records_ = 0;
  std::shared_ptr<RecordReader> reader_;
};

// Unless `is_strict`, a name that TensorFlow does not know means no compression, as it does there.
std::optional<Compression> CompressionOf(const DatasetCall& call, bool is_strict) {
  const std::string name = call.Text("compression_type");
  if (name == "ZLIB") return Compression::kZlib;
  if (name == "GZIP") return Compression::kGzip;
  Require(name.empty() || (!is_strict && name != "SNAPPY"), "compression_type is \"", name,
          R"("; expected "", "ZLIB" or "GZIP")");
  return std::nullopt;
}

Dataset FromFiles(const DatasetCall& call, std::optional<Compression> compression,
                  ReadFunction read) {
  Dataset dataset(kUnknown, ReadingPass(call, compression, std::move(read)));
  dataset.dtypes = {DType::kString};
  return dataset;
}

Dataset Lines(const DatasetCall& call) {
  return FromFiles(call, CompressionOf(call, /*is_strict=*/true),
                   [](RecordReader& reader, int64_t, int64_t) { return reader.ReadLine(); });
}

Dataset Records(const DatasetCall& call) {
  Dims starts;
  for (const HostTensor& offsets : call.Values("byte_offsets")) {
    ops::RequireShape("byte_offsets", offsets.type.shape, call.Values("filenames")[0].type.shape);
    starts.assign(offsets.data<int64_t>(), offsets.data<int64_t>() + offsets.type.element_count());
  }
  return FromFiles(call, CompressionOf(call, /*is_strict=*/false),
                   [starts](RecordReader& reader, int64_t file, int64_t count) -> Record {
                     if (count == 0 && !starts.empty())
                       KEEN_RETURN_IF_ERROR(reader.Skip(starts[file]));
                     return reader.ReadRecord();
                   });
}

Dataset FixedLengthRecords(const DatasetCall& call) {
  const int64_t header = call.Int("header_bytes", 0);
  const int64_t size = call.Int("record_bytes", 1);
  const int64_t footer = call.Int("footer_bytes", 0);
  return FromFiles(call, CompressionOf(call, /*is_strict=*/true),
                   [=](RecordReader& reader, int64_t, int64_t count) -> Record {
                     if (count == 0) KEEN_RETURN_IF_ERROR(reader.Skip(header));
                     return reader.ReadFixedLength(size, footer);
                   });
}

}  // namespace

void DefineFileDatasetOps(OpRegistry& registry) {
  const auto define = [&](const char* name, std::vector<const char*> inputs) {
    inputs.insert(inputs.begin(), "filenames: string");
    return Definition(registry, name, std::move(inputs)).Stateful().Metadata();
  };
  constexpr const char* kCompression = "compression_type: string []";
  constexpr const char* kBuffer = "buffer_size: i64 []";
  define("TextLineDataset", {kCompression, kBuffer}).Makes(Lines);
  define("TFRecordDataset", {kCompression, kBuffer}).Makes(Records);
  define("TFRecordDatasetV2", {kCompression, kBuffer, "byte_offsets: i64"}).Makes(Records);
  std::vector<const char*> inputs = {"header_bytes: i64 []", "record_bytes: i64 []",
                                     "footer_bytes: i64 []", kBuffer};
  define("FixedLengthRecordDataset", inputs).Makes(FixedLengthRecords);
  inputs.push_back(kCompression);
  define("FixedLengthRecordDatasetV2", inputs).Makes(FixedLengthRecords);
}

}  // namespace keen::host_ops::datasets

#include "tools/common/files.h"

#include "lib/support/status.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/ConvertUTF.h"

namespace keen::tools {

absl::StatusOr<FileContents> ReadFile(const std::string& path) {
  llvm::ErrorOr<FileContents> file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file) return InvalidArgument("cannot be read: ", file.getError().message());
  return std::move(*file);
}

absl::StatusOr<FileContents> ReadIrFile(const std::string& path) {
  KEEN_ASSIGN_OR_RETURN(FileContents file, ReadFile(path));
  llvm::StringRef text = file->getBuffer();
  std::string converted;
  if (const llvm::ArrayRef bytes(text.data(), text.size()); llvm::hasUTF16ByteOrderMark(bytes)) {
    if (!llvm::convertUTF16ToUTF8String(bytes, converted))
      return InvalidArgument("starts as UTF-16 and does not go on so; expected UTF-8");
    text = converted;
  } else if (!text.consume_front("\xef\xbb\xbf")) {
    return file;
  }
  return llvm::MemoryBuffer::getMemBufferCopy(text, file->getBufferIdentifier());
}

}  // namespace keen::tools

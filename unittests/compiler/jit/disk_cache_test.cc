#include "lib/compiler/jit/disk_cache.h"

#include <sys/resource.h>
#include <sys/stat.h>

#include <cstdlib>
#include <thread>

#include "gmock/gmock.h"
#include "unittests/common/files.h"

namespace keen::compiler {
namespace {

namespace fs = std::filesystem;
using testing::IsEmpty;

constexpr int64_t kBound = 1 << 20;

class DiskCacheTest : public testing::Test {
 protected:
  std::vector<fs::path> Files() const {
    std::vector<fs::path> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
      if (!entry.is_directory()) files.push_back(entry);
    }
    return files;
  }

  // The file of the only entry, which maps "key" to "object".
  fs::path InsertOne() const {
    cache.Insert("key", "object");
    EXPECT_EQ(cache.Find("key"), "object");
    return Files().at(0);
  }

  const test::ScratchFolder scratch;
  const fs::path folder = scratch.path;
  const DiskCache cache{folder, kBound};
};

TEST_F(DiskCacheTest, KeepsAnyBytesUnderAnyPath) {
  const std::string bytes("a\0/..\n", 6);
  for (const char* name : {"deep/er/", "a b\t'\"$*\\\n", "%%%%XXXXXX", "\xff\xc3\xa9", "~"}) {
    DiskCache(folder / name, kBound).Insert(bytes, bytes);
    EXPECT_EQ(DiskCache(folder / name, kBound).Find(bytes), bytes) << name;
    EXPECT_EQ(DiskCache(folder / name, kBound).Find("a"), std::nullopt);
    EXPECT_TRUE(fs::is_directory(folder / name));
  }
}

TEST_F(DiskCacheTest, IgnoresAndReplacesADamagedEntry) {
  const fs::path file = InsertOne();
  const std::string whole = test::ReadBytes(file);
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string flipped = whole;
    flipped[at] ^= 1 << at % 8;
    for (const std::string& damaged : {flipped, whole.substr(0, at), whole + whole[at]}) {
      test::WriteBytes(file, damaged);
      EXPECT_EQ(cache.Find("key"), std::nullopt) << "at " << at;
    }
  }
  EXPECT_EQ(InsertOne(), file);
}

TEST_F(DiskCacheTest, IgnoresTheEntryOfAnotherKey) {
  const fs::path file = InsertOne();
  fs::remove(file);
  cache.Insert("other", "object");
  fs::rename(Files().at(0), file);
  EXPECT_EQ(cache.Find("key"), std::nullopt);
}

TEST_F(DiskCacheTest, IgnoresWhatOthersCouldHaveWritten) {
  for (const fs::path& path : {InsertOne(), folder}) {
    for (const fs::perms right : {fs::perms::others_write, fs::perms::group_write}) {
      fs::permissions(path, right, fs::perm_options::add);
      EXPECT_EQ(cache.Find("key"), std::nullopt);
      fs::permissions(path, right, fs::perm_options::remove);
      EXPECT_EQ(cache.Find("key"), "object");
    }
  }
}

TEST_F(DiskCacheTest, IgnoresWhatIsNoPlainFile) {
  const fs::path file = InsertOne();
  fs::rename(file, folder / "moved");
  fs::create_symlink(folder / "moved", file);
  EXPECT_EQ(cache.Find("key"), std::nullopt);
  fs::remove(file);
  ASSERT_EQ(mkfifo(file.c_str(), 0600), 0);
  EXPECT_EQ(cache.Find("key"), std::nullopt);
  fs::remove(file);
  fs::create_directory(file);
  cache.Insert("key", "object");
  EXPECT_EQ(cache.Find("key"), std::nullopt);
  EXPECT_THAT(Files(), testing::ElementsAre(folder / "moved"));
}

TEST_F(DiskCacheTest, NeitherWritesNorReadsAnOversizedEntry) {
  const std::string object(kBound, 'x');
  cache.Insert("key", object);
  EXPECT_THAT(Files(), IsEmpty());
  DiskCache(folder, 64 * kBound).Insert("key", object);
  EXPECT_EQ(Files().size(), 1);
  EXPECT_EQ(cache.Find("key"), std::nullopt);
}

TEST_F(DiskCacheTest, StaysWithinItsBoundByEvictingOnlyItsOwnIdleFiles) {
  const fs::path notes = InsertOne().parent_path() / "notes.kernel";
  test::WriteBytes(notes, "");
  const std::string object(8000, 'x');
  for (int key = 0; key < 400; ++key) {
    // Ages the files, since the file system's clock may not tick between two entries.
    for (const fs::path& file : Files())
      fs::last_write_time(file, fs::last_write_time(file) - std::chrono::seconds(1));
    ASSERT_EQ(cache.Find("key"), "object");
    cache.Insert(std::to_string(key), object);
    ASSERT_EQ(cache.Find(std::to_string(key)), object);
  }
  uintmax_t bytes = 0;
  for (const fs::path& file : Files()) bytes += fs::file_size(file);
  EXPECT_LE(bytes, kBound);
  EXPECT_TRUE(fs::exists(notes));
}

TEST_F(DiskCacheTest, DoesWithoutAFolderThatItCannotUse) {
  test::WriteBytes(folder / "file", "");
  for (const DiskCache& unusable :
       {DiskCache(folder / "file" / "below", kBound), DiskCache(folder / "file", kBound),
        DiskCache(folder / std::string(5000, 'x'), kBound), DiskCache("", kBound),
        DiskCache(folder, 0)}) {
    unusable.Insert("key", "object");
    EXPECT_EQ(unusable.Find("key"), std::nullopt);
  }
  EXPECT_EQ(Files().size(), 1);
}

TEST_F(DiskCacheTest, RespectsTheLimitOnFileSizes) {
  rlimit saved{};
  getrlimit(RLIMIT_FSIZE, &saved);
  const rlimit tiny{10, saved.rlim_max};
  setrlimit(RLIMIT_FSIZE, &tiny);
  cache.Insert("key", "object");
  setrlimit(RLIMIT_FSIZE, &saved);
  EXPECT_THAT(Files(), IsEmpty());
}

TEST_F(DiskCacheTest, RivalWritersNeverLeaveAKeyWithoutAWholeEntry) {
  InsertOne();
  const auto write = [&](const std::string& object) {
    for (int i = 0; i < 100; ++i) {
      cache.Insert("key", object);
      EXPECT_THAT(cache.Find("key"), testing::Optional(testing::AnyOf("short", "much longer")));
    }
  };
  const std::jthread rival(write, "short");
  write("much longer");
}

}  // namespace
}  // namespace keen::compiler

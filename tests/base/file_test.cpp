#include "base/file.h"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>

#include "base/encoding.h"
#include "base/limits.h"
#include "support/errors.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using namespace std::string_literals;

std::string as_utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    for (const bool high : {big_endian, !big_endian}) {
      bytes += static_cast<char>(high ? unit >> 8 : unit & 0xff);
    }
  }
  return bytes;
}

TEST(Encoding, EveryWayOfSavingGivesTheSameText) {
  const std::string clean = "name,instructions\ncaf\u00e9,1 234\n";
  for (const std::string& saved :
       {"name,instructions\r\ncaf\u00e9,1 234\r\n"s, "name,instructions\rcaf\u00e9,1 234\r"s,
        "name,instructions\r\r\ncaf\u00e9,1\u202f234\r\r\n"s, "\ufeff" + clean,
        "name,instructions\ncaf\xe9,1\240234\n"s,
        as_utf16(u"name,instructions\ncaf\u00e9,1 234\n", false),
        as_utf16(u"\ufeffname,instructions\r\ncaf\u00e9,1\u00a0234\r\n", false),
        as_utf16(u"\ufeffname,instructions\ncaf\u00e9,1 234\n", true)}) {
    EXPECT_EQ(decode_text(saved), clean) << testing::PrintToString(saved);
  }
  EXPECT_EQ(decode_text("one thing and\u00a0another thing"), "one thing and another thing");
  EXPECT_EQ(decode_text("name;instructions\r\na \x96 b;1\222234\r\n"),
            "name;instructions\na \u2013 b;1\u2019234\n");
}

TEST(Encoding, Windows1252NeedsNoWordsAroundIt) {
  EXPECT_EQ(decode_text("x\xe9,1\n"), "x\u00e9,1\n");
  EXPECT_EQ(decode_text("\xb5s;\xe8;\x80\r\n"), "\u00b5s;\u00e8;\u20ac\n");
  EXPECT_EQ(decode_text("\u00b5s"), "\u00b5s");
}

TEST(File, AnEndlessFileIsRefusedAtTheLimit) {
  EXPECT_EQ(failure_of([] { read_bytes("/dev/zero", kMiB); }).kind, ErrorKind::Limit);
}

TEST(File, AFileThatExistsIsKeptUnlessForced) {
  const Scratch scratch;
  const std::string path = scratch.write("out", "old");
  EXPECT_THAT(failure_of([&] { write_file(path, "new", IfExists::Refuse); }).message,
              testing::HasSubstr("--force"));
  EXPECT_EQ(scratch.read("out"), "old");
  write_file(path, "new", IfExists::Replace);
  EXPECT_EQ(scratch.read("out"), "new");
}

TEST(File, AFailedReplacementLeavesTheOldFile) {
  const Scratch scratch;
  const std::string path = scratch.write("out", "old");
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit tiny{8, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tiny);
  const Failure failure =
      failure_of([&] { write_file(path, std::string(100, 'x'), IfExists::Replace); });
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(failure.kind, ErrorKind::Io);
  EXPECT_EQ(scratch.read("out"), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
}

}  // namespace
}  // namespace m1pmu

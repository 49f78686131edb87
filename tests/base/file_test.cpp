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

TEST(Encoding, EveryWayOfSavingGivesTheSameText) {
  const std::string clean = "a \xc3\xa9\nb\n";
  for (const std::string& saved :
       {"a \xc3\xa9\r\nb\r\n"s, "a \xc3\xa9\rb\r"s, "\xef\xbb\xbf" + clean, "a \xe9\nb\n"s,
        "a\xc2\xa0\xc3\xa9\nb\n"s, "a\xa0\xe9\nb\n"s, "a\0 \0\xe9\0\n\0b\0\n\0"s,
        "\xff\xfe"s + "a\0 \0\xe9\0\r\0\n\0b\0\n\0"s, "\xfe\xff\0a\0 \0\xe9\0\n\0b\0\n"s}) {
    EXPECT_EQ(decode_text(saved), clean) << testing::PrintToString(saved);
  }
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

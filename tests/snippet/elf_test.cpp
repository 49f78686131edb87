#include "snippet/toolchain/elf.h"

#include <gmock/gmock.h>

#include "base/file.h"
#include "base/random.h"
#include "host/process.h"
#include "snippet/image/assembler.h"
#include "support/errors.h"

namespace m1pmu {
namespace {

std::string small_object() {
  const TemporaryFolder folder;
  write_file(folder.path() / "a.s", "start: nop\nb elsewhere\n", IfExists::Refuse);
  EXPECT_TRUE(
      run_process({find_binutil("as").value(), "a.s"}, {.folder = folder.path()}).succeeded());
  return read_bytes(folder.path() / "a.out", kMiB);
}

TEST(Elf, GivesCodeSymbolsAndRelocations) {
  const std::string file = small_object();
  const ElfObject object = parse_elf(file);
  const ElfSection& text = object.sections.at(1);
  EXPECT_EQ(text.name, ".text");
  EXPECT_THAT(to_words(text.bytes), testing::ElementsAre(0xd503201f, 0x14000000));
  EXPECT_EQ(text.relocations.at(0).offset, 4U);
  EXPECT_EQ(object.symbols.at(text.relocations.at(0).symbol).name, "elsewhere");
}

TEST(Elf, AFileThatIsCutShortIsRefused) {
  const std::string file = small_object();
  for (std::size_t size = 0; size < file.size(); ++size) {
    EXPECT_EQ(failure_of([&] { parse_elf(file.substr(0, size)); }).kind, ErrorKind::Assembly);
  }
}

TEST(Elf, ADamagedFileIsRefusedOrReadWithinItsBounds) {
  const std::string clean = small_object();
  Random random(1);
  int refused = 0;
  for (int draw = 0; draw < 5000; ++draw) {
    std::string file = clean;
    for (int i = 0; i < 3; ++i) file[random.below(file.size())] = static_cast<char>(random.next());
    try {
      for (const ElfSection& section : parse_elf(file).sections) {
        EXPECT_TRUE(section.bytes.empty() || section.bytes.end() <= file.data() + file.size());
      }
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), ErrorKind::Assembly);
      ++refused;
    }
  }
  EXPECT_GT(refused, 500);
}

}  // namespace
}  // namespace m1pmu

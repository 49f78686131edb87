#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/mapping.h"
#include "snippet/toolchain/source_lines.h"

namespace m1pmu {

// A linked program or library of any architecture. It keeps no file descriptor open, since the
// profile of a build or of a test suite can have thousands of them.
class ProfiledBinary {
 public:
  struct CodeSection {
    std::uint64_t address = 0;
    std::uint64_t offset = 0;
    std::string_view bytes;
  };
  struct CodeSymbol {
    std::uint64_t address = 0;
    std::uint64_t bytes = 0;
    std::string name;  // mangled
  };

  // Null unless it is an ELF file that can be read.
  static std::shared_ptr<ProfiledBinary> open(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  std::uint16_t machine() const { return machine_; }         // EM_*
  const std::string& build_id() const { return build_id_; }  // in hex; empty if it has none
  const std::vector<CodeSection>& sections() const { return sections_; }

  // The address that objdump shows for an offset in the file.
  std::uint64_t address_of(std::uint64_t offset) const;
  // From `address` to the end of its section; empty outside the code.
  std::string_view code_from(std::uint64_t address) const;

  // These also look in a separate file of debug information.
  const std::vector<CodeSymbol>& symbols();  // sorted, and none overlaps another
  const CodeSymbol* symbol_covering(std::uint64_t address);
  std::vector<std::optional<SourcePlace>> source_lines(std::span<const Address> sorted) const;

 private:
  std::filesystem::path path_;
  std::unique_ptr<Mapping> bytes_;
  std::uint16_t machine_ = 0;
  std::string build_id_;
  std::vector<CodeSection> sections_;
  std::optional<std::vector<CodeSymbol>> symbols_;
};

// Whether two build ids in hex are equal, allowing for the zeros with which perf pads a short one.
bool same_build_id(std::string_view a, std::string_view b);

}  // namespace m1pmu

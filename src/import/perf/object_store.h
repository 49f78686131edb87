#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "import/perf/profiled_binary.h"

namespace m1pmu {

// The build id of each object of a perf.data, by its recorded path. An id may be empty.
using BuildIds = std::map<std::string, std::string>;
// From `perf buildid-list`.
BuildIds parse_build_ids(std::string_view text);

// This machine's copy of a recorded program or library.
struct FoundObject {
  std::shared_ptr<ProfiledBinary> file;  // null if it is not here
  bool other_at_path = false;            // some other file is at the recorded path
};

// Finds the files that were recorded, in the places where perf finds them.
class ObjectStore {
 public:
  // `machine` is the recording's EM_*, if that is known. `binaries` are those of --binary. Throws
  // Recording if one of them was not recorded.
  ObjectStore(BuildIds ids, std::optional<std::uint16_t> machine,
              const std::vector<std::filesystem::path>& binaries);

  std::string build_id_of(const std::string& path) const;
  FoundObject find(const std::string& path, const std::string& build_id) const;
  // The arguments that make perf use the same files as find().
  std::vector<std::string> perf_arguments() const;
  // The recorded paths for which a --binary is used although no build id could confirm the match.
  const std::vector<std::string>& unconfirmed() const { return unconfirmed_; }

 private:
  std::string recorded_path_of(const ProfiledBinary& binary);

  BuildIds ids_;
  std::optional<std::uint16_t> machine_;
  // Maps a recorded path to its --binary.
  std::map<std::filesystem::path, std::filesystem::path> moved_;
  std::vector<std::string> unconfirmed_;
  std::optional<TemporaryFolder> root_;
};

}  // namespace m1pmu

#include "cli/outputs.h"

namespace m1pmu {
namespace {

// Links are followed, and the files need not exist yet.
bool name_one_file(const std::filesystem::path& a, const std::filesystem::path& b) {
  std::error_code absent;
  return std::filesystem::equivalent(a, b, absent) ||
         weakly_canonical(absolute(a)) == weakly_canonical(absolute(b));
}

void check_output(const std::filesystem::path& path, bool force) {
  refuse_replacing_input(path);
  if (!force) refuse_existing(path);
  std::error_code absent;
  if (path.has_parent_path() && !std::filesystem::is_directory(path.parent_path(), absent)) {
    throw Error(ErrorKind::Io, "cannot write: its folder does not exist", path);
  }
}

void note_includes_of(std::string_view text, const std::filesystem::path& folder) {
  for (const std::string_view line : split(text, '\n')) {
    const std::vector<std::string_view> pieces = split(line, '"');
    for (std::size_t i = 1; i < pieces.size(); i += 2) {
      const std::string directive = to_lower(trim(pieces[i - 1]));
      const bool is_source = directive.ends_with("include");
      if (!is_source && !directive.ends_with(".incbin")) continue;
      std::error_code absent;
      const auto path = std::filesystem::canonical(folder / pieces[i], absent);
      if (!is_regular_file(path, absent) || !note_input(path) || !is_source) continue;
      try {
        note_includes_of(read_text(path, limits::kSnippetBytes), folder);
      } catch (const Error&) {
        continue;  // The assembler reports a file that cannot be read, with the line.
      }
    }
  }
}

}  // namespace

IfExists if_exists(const CommonOptions& options) {
  return options.batch.force ? IfExists::Replace : IfExists::Refuse;
}

void check_outputs(const CommonOptions& options) {
  const auto& svg = options.svg;
  const auto& output = options.batch.output;
  const auto& resumed = options.batch.resume;
  const bool appends = output && resumed && name_one_file(*output, *resumed);
  if (output && !appends) check_output(*output, options.batch.force);
  if (output && svg && name_one_file(*output, *svg)) {
    throw Error(ErrorKind::Usage, "--svg and -o name the same file; give each its own");
  }
  if (svg) check_output(*svg, options.batch.force);
}

void note_included_files(const SnippetText& snippet) {
  note_includes_of(snippet.text, std::filesystem::path(snippet.file).parent_path());
}

}  // namespace m1pmu

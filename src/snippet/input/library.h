#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "snippet/source/snippet.h"

namespace m1pmu {

// The kind of a built-in snippet follows from its folder in snippets/: controls, probes, timelines
// or registers. Every other folder holds pairs.
enum class BuiltinKind { Pair, Control, Probe, Timeline, Experiment };

std::string_view to_string(BuiltinKind kind);

struct Builtin {
  BuiltinKind kind;
  std::string folder;
  SnippetText source;
};

std::vector<Builtin> builtins();

// What an argument named: the snippet's text, or why it cannot be read.
struct FoundSnippet {
  SnippetText source;
  std::optional<Failure> failure;
};

std::vector<FoundSnippet> builtin_snippets(BuiltinKind kind);

// Results are looked up by name, so later snippets with the same name become "name~2", "name~3" and
// so on. `uses` counts the names given so far.
void make_names_unique(std::vector<FoundSnippet>& found, std::map<std::string, int>& uses);

// Files, folders (their .s files at any depth, sorted), built-ins and folders of built-ins, in the
// order asked. Names are made unique. Throws Usage only if no argument names anything.
std::vector<FoundSnippet> find_snippets(const std::vector<std::string>& arguments,
                                        const CodeOptions& options = {});

}  // namespace m1pmu

#include "render/listings/snippets.h"

#include "render/format/json.h"

namespace m1pmu {

std::string render_snippets(const std::vector<SnippetListing>& snippets, Format format) {
  if (format == Format::Json) {
    Json list = Json::array();
    for (const SnippetListing& snippet : snippets) {
      list.push_back({{"name", snippet.name},
                      {"kind", snippet.kind},
                      {"folder", snippet.folder},
                      {"description", snippet.description},
                      {"text", snippet.text}});
    }
    return json_text({{"snippets", std::move(list)}});
  }
  Table table({{"name"}, {"kind"}, {"folder"}, {"description"}});
  for (const SnippetListing& snippet : snippets) {
    const std::string first_sentence = snippet.description.substr(
        0, std::min(snippet.description.find(". "), snippet.description.rfind('.')));
    table.add({snippet.name, snippet.kind, snippet.folder,
               format == Format::Csv ? snippet.description : first_sentence});
  }
  return format == Format::Csv ? table.csv() : table.text();
}

}  // namespace m1pmu

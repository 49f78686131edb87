#include "render/listings/snippets.h"

namespace m1pmu {

std::string render_snippets(const std::vector<SnippetListing>& snippets, Format format) {
  const std::vector<Row> rows = each_of(snippets, [](const SnippetListing& snippet) {
    const std::string& about = snippet.description;
    return Row{{"name", snippet.name},
               {"kind", snippet.kind},
               {"folder", snippet.folder},
               {"description", about},
               {"text", snippet.text}} +
           table_only(
               {{"first_sentence", about.substr(0, std::min(about.find(". "), about.rfind('.')))}});
  });
  if (format != Format::Text)
    return data_text({{"snippets", Cell::lines(rows)}}, format, "name,kind,folder,description");
  const Column about = {.title = "description", .field = "first_sentence"};
  return Table({{"name"}, {"kind"}, {"folder"}, about}, rows).text();
}

}  // namespace m1pmu

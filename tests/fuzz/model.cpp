#include "model/diff.h"
#include "model/file.h"
#include "target.h"

void m1pmu::fuzz(std::string_view input) {
  const CoreModel model = parse_model(input, "fuzz.model");
  diff_models(model, parse_model(model_text(model), "again.model"));
}

# Writes OUTPUT, a C++ function FUNCTION that returns every file under DIRECTORY.
file(GLOB_RECURSE paths RELATIVE "${DIRECTORY}" "${DIRECTORY}/*")
list(SORT paths)
set(entries "")
foreach(path IN LISTS paths)
  file(READ "${DIRECTORY}/${path}" text)
  string(APPEND entries "      {\"${path}\", R\"m1pmu_embedded(${text})m1pmu_embedded\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"base/embedded.h\"

namespace m1pmu {
std::vector<EmbeddedFile> ${FUNCTION}() {
  return {
${entries}  };
}
}  // namespace m1pmu
")

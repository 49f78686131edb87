# A room is a folder of src/ and a library of its own, which links only rooms below it.
function(room name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(m1pmu_${name} STATIC ${sources})
  target_include_directories(m1pmu_${name} PUBLIC
    ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR})
  list(TRANSFORM ARGN PREPEND m1pmu_)
  target_link_libraries(m1pmu_${name} PUBLIC ${ARGN})
  set(rooms ${rooms} ${name} PARENT_SCOPE)
endfunction()

# Compiles the files of a folder into a room; base/embedded.h declares the function.
function(embed name function directory)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${directory}/*)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  # Touched only when a file comes or goes, which the files' own dates do not show.
  file(CONFIGURE OUTPUT ${function}.list CONTENT "${files}")
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DDIRECTORY=${directory} -DFUNCTION=${function} -DOUTPUT=${output}
            -P ${script}
    DEPENDS ${files} ${script} ${CMAKE_CURRENT_BINARY_DIR}/${function}.list VERBATIM)
  set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(m1pmu_${name} PRIVATE ${output})
endfunction()

room(base)
room(isa base)
room(chip base)
room(model isa chip)
room(recording chip)

room(host chip)
room(pmu host model)
room(snippet isa host)
room(backend snippet pmu recording model)

room(analysis recording model)
room(render analysis)

room(import snippet analysis)
room(experiment backend import)
room(cli experiment render)

embed(model embedded_cores ${PROJECT_SOURCE_DIR}/src/model/cores)
embed(snippet embedded_snippets ${PROJECT_SOURCE_DIR}/snippets)
embed(snippet embedded_forms ${PROJECT_SOURCE_DIR}/src/snippet/generate/data)
embed(analysis embedded_meanings ${PROJECT_SOURCE_DIR}/src/analysis/identify/meanings)
embed(render embedded_atlas_assets ${PROJECT_SOURCE_DIR}/src/render/atlas/assets)

target_link_libraries(m1pmu_base PUBLIC Threads::Threads PRIVATE PkgConfig::icu)
target_compile_definitions(m1pmu_base PUBLIC M1PMU_VERSION="${PROJECT_VERSION}")
target_link_libraries(m1pmu_recording PUBLIC nlohmann_json::nlohmann_json)
foreach(name IN ITEMS recording snippet)
  target_link_libraries(m1pmu_${name} PUBLIC fmt::fmt)
endforeach()
target_link_libraries(m1pmu_snippet PUBLIC PkgConfig::elf PkgConfig::dw)
target_link_libraries(m1pmu_import PUBLIC PkgConfig::plist PRIVATE PkgConfig::icu)
target_link_libraries(m1pmu_cli PRIVATE CLI11::CLI11)
if(M1PMU_SIM)
  room(sim backend)
  target_link_libraries(m1pmu_sim PUBLIC PkgConfig::unicorn)
  target_link_libraries(m1pmu_experiment PUBLIC m1pmu_sim)
  target_compile_definitions(m1pmu_sim PUBLIC M1PMU_SIM)
  # A simulated run spends nearly all its time in small functions here, which -O3 inlines.
  target_compile_options(m1pmu_sim PRIVATE $<$<CONFIG:Release>:-O3>)
endif()
# Wiring is never hot, and CLI11 is slow to optimise.
target_compile_options(m1pmu_cli PRIVATE -O0)

# The program from which `stat` starts commands. host/launcher.cpp embeds it.
add_executable(launcher launcher_main.cpp)
target_include_directories(launcher PRIVATE .)
target_compile_options(launcher PRIVATE -fno-sanitize=all)
target_link_options(launcher PRIVATE -s LINKER:--as-needed)
add_dependencies(m1pmu_host launcher)
set_source_files_properties(host/launcher.cpp PROPERTIES OBJECT_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/launcher
  COMPILE_DEFINITIONS M1PMU_LAUNCHER="$<TARGET_FILE:launcher>")

add_executable(m1pmu main.cpp)
# The linker keeps the first copy of each template, so cli's unoptimised ones must come last.
list(REMOVE_ITEM rooms cli)
list(APPEND rooms cli)
foreach(name IN LISTS rooms)
  target_sources(m1pmu PRIVATE $<TARGET_OBJECTS:m1pmu_${name}>)
endforeach()
target_link_libraries(m1pmu PRIVATE m1pmu_cli)
set_target_properties(m1pmu PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The public library: six rooms, as an archive and as a shared object. It carries its own fmt, so it
# needs no other package. It reads no user's file, so the decoder stays out.
set_source_files_properties(base/encoding.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
foreach(name IN ITEMS base isa chip model host pmu)
  target_link_libraries(m1pmu_${name} PRIVATE fmt::fmt-header-only)
  set_target_properties(m1pmu_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  list(APPEND objects "$<FILTER:$<TARGET_OBJECTS:m1pmu_${name}>,EXCLUDE,/base/encoding[.]cpp[.]o$>")
endforeach()

function(public_library target type alias)
  add_library(${target} ${type} ${objects})
  add_library(m1pmu::${alias} ALIAS ${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME m1pmu EXPORT_NAME ${alias} LINKER_LANGUAGE CXX)
  target_compile_features(${target} INTERFACE cxx_std_20)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endfunction()

public_library(libm1pmu STATIC m1pmu)
target_link_libraries(libm1pmu INTERFACE "$<$<LINK_LANGUAGE:C>:stdc++;m>")

public_library(libm1pmu_shared SHARED shared)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/pmu/library/exports.map)
set_target_properties(libm1pmu_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1 LINK_DEPENDS ${exports})
# Symbols are bound at load, since a look-up inside a region would be counted.
target_link_options(libm1pmu_shared PRIVATE LINKER:--version-script=${exports},-z,now,--gc-sections)

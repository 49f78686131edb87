# A room is a folder of src/ and a library of its own, which links only rooms below it.
function(room name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  if(NOT M1PMU_SIM)
    list(FILTER sources EXCLUDE REGEX "/backend/sim/")
  endif()
  if(NOT sources)
    file(CONFIGURE OUTPUT empty.cpp CONTENT "")
    set(sources ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
  endif()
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
room(recording chip)

room(host chip)
room(pmu host)
room(model isa chip)
room(snippet isa host)
room(backend snippet model pmu recording)

room(analysis recording isa)
room(render analysis)

room(import snippet analysis)
room(experiment backend render import)
room(cli experiment)

embed(snippet embedded_snippets ${PROJECT_SOURCE_DIR}/snippets)
embed(render embedded_atlas_assets ${PROJECT_SOURCE_DIR}/src/render/atlas)

target_link_libraries(m1pmu_base PUBLIC Threads::Threads)
target_compile_definitions(m1pmu_base PUBLIC M1PMU_VERSION="${PROJECT_VERSION}")
target_link_libraries(m1pmu_recording PUBLIC nlohmann_json::nlohmann_json)
foreach(name IN ITEMS isa recording)
  target_link_libraries(m1pmu_${name} PUBLIC fmt::fmt)
endforeach()
target_link_libraries(m1pmu_import PUBLIC PkgConfig::plist)
target_link_libraries(m1pmu_cli PRIVATE CLI11::CLI11)
if(M1PMU_SIM)
  target_link_libraries(m1pmu_backend PUBLIC PkgConfig::unicorn)
  target_compile_definitions(m1pmu_backend PUBLIC M1PMU_SIM)
endif()
# Wiring is never hot, and CLI11 is slow to optimise.
target_compile_options(m1pmu_cli PRIVATE -O0)

add_executable(m1pmu main.cpp)
# The linker keeps the first copy of each template, so cli's unoptimised ones must come last.
foreach(name IN LISTS rooms)
  target_sources(m1pmu PRIVATE $<TARGET_OBJECTS:m1pmu_${name}>)
endforeach()
target_link_libraries(m1pmu PRIVATE m1pmu_cli)
# Binding symbols late would touch pages in the launcher, and add them to `stat`'s peak memory.
target_link_options(m1pmu PRIVATE LINKER:-z,now)
set_target_properties(m1pmu PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The public library: four rooms in one archive. It carries its own fmt, so it needs no other
# package, and can go into a shared object.
add_library(libm1pmu STATIC)
add_library(m1pmu::m1pmu ALIAS libm1pmu)
foreach(name IN ITEMS base chip host pmu)
  target_link_libraries(m1pmu_${name} PRIVATE fmt::fmt-header-only)
  set_target_properties(m1pmu_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_sources(libm1pmu PRIVATE $<TARGET_OBJECTS:m1pmu_${name}>)
endforeach()
set_target_properties(libm1pmu PROPERTIES OUTPUT_NAME m1pmu EXPORT_NAME m1pmu LINKER_LANGUAGE CXX)
target_compile_features(libm1pmu INTERFACE cxx_std_20)
target_include_directories(libm1pmu INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

find_package(GTest REQUIRED)
include(GoogleTest)
add_compile_options(-O0)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support
  PUBLIC m1pmu_host nlohmann_json::nlohmann_json GTest::gmock GTest::gtest_main)
set_property(SOURCE support/files.cpp PROPERTY COMPILE_DEFINITIONS
  M1PMU_BINARY="${PROJECT_BINARY_DIR}/m1pmu" M1PMU_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# The tests of a room, and the other rooms that they use.
function(room_tests name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_tests ${sources})
  list(TRANSFORM ARGN PREPEND m1pmu_)
  target_link_libraries(${name}_tests PRIVATE test_support ${ARGN})
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

foreach(room IN ITEMS base chip recording host pmu snippet backend render import experiment)
  room_tests(${room} ${room})
endforeach()
room_tests(isa isa snippet)
room_tests(model model backend import)
room_tests(analysis analysis import)
room_tests(cli)
if(TARGET cli_tests)
  add_dependencies(cli_tests m1pmu)
endif()

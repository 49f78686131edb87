find_package(GTest REQUIRED)
include(GoogleTest)
add_compile_options(-O0)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support
  PUBLIC m1pmu_host fmt::fmt nlohmann_json::nlohmann_json GTest::gmock GTest::gtest_main)
set_property(SOURCE support/files.cpp PROPERTY COMPILE_DEFINITIONS
  M1PMU_BINARY="${PROJECT_BINARY_DIR}/m1pmu" M1PMU_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Tests of several rooms run the tool, or have it import the real readings.
add_dependencies(test_support m1pmu)

# The tests of a room, and the other rooms that they use.
function(room_tests name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(${name}_tests ${sources})
  list(TRANSFORM ARGN PREPEND m1pmu_)
  target_link_libraries(${name}_tests PRIVATE test_support ${ARGN})
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

foreach(room IN ITEMS base chip model recording host pmu snippet backend render import)
  room_tests(${room} ${room})
endforeach()
room_tests(isa isa snippet)
room_tests(analysis analysis import)
if(M1PMU_SIM)
  room_tests(sim sim import)
  room_tests(experiment experiment render)
  room_tests(cli experiment)
else()
  message(STATUS "Without the simulator, the tests of sim, experiment and cli are left out")
endif()
add_test(NAME Scripts.SetUpEachKindOfMachine COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scripts/run_test.sh)

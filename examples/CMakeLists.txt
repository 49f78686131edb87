# Builds the examples against the installed library:
#   cmake -S examples -B build-examples && cmake --build build-examples
cmake_minimum_required(VERSION 3.22)
if(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
  project(m1pmu_examples C CXX)
  find_package(m1pmu 1.2 REQUIRED)
  find_package(benchmark)
  add_compile_options(-O2)

  add_executable(count_c count.c)
  target_link_libraries(count_c PRIVATE m1pmu::shared)

  if(benchmark_FOUND)
    add_executable(count_benchmark count_benchmark.cpp)
    target_link_libraries(count_benchmark PRIVATE m1pmu::shared benchmark::benchmark)
  endif()
endif()

add_executable(count_region count_region.cpp)
target_link_libraries(count_region PRIVATE m1pmu::m1pmu)

# A project that knows only what is installed.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)
find_package(m1pmu 1.0 REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE m1pmu::m1pmu)
add_executable(shared_consumer main.cpp)
target_link_libraries(shared_consumer PRIVATE m1pmu::shared)

find_package(benchmark REQUIRED)
add_executable(benchmarks benchmarks.cpp)
target_link_libraries(benchmarks PRIVATE m1pmu::m1pmu benchmark::benchmark)
target_compile_options(benchmarks PRIVATE -Wall -Wextra -Wshadow -Werror)

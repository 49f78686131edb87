# A project with no C++ in it, which links each kind of library.
cmake_minimum_required(VERSION 3.22)
project(c_consumer C)
find_package(m1pmu 1.2 REQUIRED)
add_executable(static ../../../examples/count.c)
target_link_libraries(static PRIVATE m1pmu::m1pmu)
add_executable(shared ../../../examples/count.c)
target_link_libraries(shared PRIVATE m1pmu::shared)

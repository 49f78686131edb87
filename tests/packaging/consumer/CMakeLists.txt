# A project that knows only what is installed.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)
find_package(m1pmu 1.0 REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE m1pmu::m1pmu)

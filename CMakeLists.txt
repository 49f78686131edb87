cmake_minimum_required(VERSION 3.22)
project(m1pmu VERSION 1.0.0 LANGUAGES CXX
        DESCRIPTION "Find out what the performance counters of Apple silicon count")

option(M1PMU_SIM "Build the simulator, which links Unicorn (GPL-2.0)" ON)
option(M1PMU_WERROR "Treat warnings as errors" OFF)
option(BUILD_TESTING "Build the tests" ON)
# Parsing the library headers once a room rather than once a file halves a clean build.
option(CMAKE_UNITY_BUILD "Compile each room as one translation unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Designated initialisers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${M1PMU_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 warns falsely about std::string concatenation (GCC bug 105651).
  add_compile_options(-Wno-restrict)
endif()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(plist REQUIRED IMPORTED_TARGET libplist-2.0)
if(M1PMU_SIM)
  pkg_check_modules(unicorn REQUIRED IMPORTED_TARGET unicorn>=2)
endif()

add_subdirectory(src)
add_subdirectory(examples)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()

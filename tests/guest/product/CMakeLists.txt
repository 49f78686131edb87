# Programs that the scripts here run. They use the public headers alone.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(guest_${name} ${source})
  target_link_libraries(guest_${name} PRIVATE m1pmu::m1pmu)
  target_compile_options(guest_${name} PRIVATE -O2) # the counts that they expect are of optimised code
endforeach()

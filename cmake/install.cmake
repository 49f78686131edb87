include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS m1pmu)

# `cmake --install BUILD --component library` installs the library alone.
install(TARGETS libm1pmu libm1pmu_shared EXPORT m1pmu COMPONENT library
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/m1pmu TYPE INCLUDE COMPONENT library)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/m1pmu)
write_basic_package_version_file(m1pmuConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT m1pmu NAMESPACE m1pmu:: FILE m1pmuConfig.cmake DESTINATION ${package_folder}
        COMPONENT library)
install(FILES ${PROJECT_BINARY_DIR}/m1pmuConfigVersion.cmake DESTINATION ${package_folder}
        COMPONENT library)

# Its paths are relative to the file itself, so they hold under any --prefix.
file(RELATIVE_PATH pc_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" pc_prefix ${pc_prefix})
file(RELATIVE_PATH pc_libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/m1pmu.pc.in m1pmu.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/m1pmu.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        COMPONENT library)

set(share ${CMAKE_INSTALL_DATADIR})
install(FILES packaging/m1pmu.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/completions/m1pmu.bash RENAME m1pmu
        DESTINATION ${share}/bash-completion/completions)
install(FILES packaging/completions/m1pmu.zsh RENAME _m1pmu DESTINATION ${share}/zsh/site-functions)
# Debian's zsh reads site-functions only under /usr/local.
if(EXISTS /etc/debian_version)
  install(FILES packaging/completions/m1pmu.zsh RENAME _m1pmu
          DESTINATION ${share}/zsh/vendor-completions)
endif()
install(FILES packaging/completions/m1pmu.fish DESTINATION ${share}/fish/vendor_completions.d)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN __pycache__ EXCLUDE)

# The sources alone, whatever `make -C kmod` has left beside them.
install(DIRECTORY kmod/ DESTINATION src/m1pmu-${PROJECT_VERSION} FILES_MATCHING
        REGEX "/([^/.]+\\.[ch]|Kbuild|Makefile|check-headers|dkms\\.conf)$")

set(CPACK_GENERATOR DEB RPM)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_PACKAGE_CONTACT "The m1pmu authors")
set(CPACK_PACKAGE_VENDOR "The m1pmu authors")
set(CPACK_PACKAGE_DESCRIPTION
    "A tool, a library and the source of a kernel module for the performance counters of Apple silicon.")
set(CPACK_RPM_PACKAGE_DESCRIPTION "${CPACK_PACKAGE_DESCRIPTION}")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(deb_needs "binutils, libc6-dev")
  set(rpm_needs "binutils, glibc-static")
  set(c_compiler gcc)
else()
  set(deb_needs "binutils-aarch64-linux-gnu, libc6-dev-arm64-cross")
  set(rpm_needs binutils-aarch64-linux-gnu)
  set(c_compiler gcc-aarch64-linux-gnu)
endif()
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_DEPENDS ${deb_needs})
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "${c_compiler} | clang, linux-perf | linux-tools-generic")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "dkms, llvm")
set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_REQUIRES "${rpm_needs}, ${c_compiler}, perf")
# Unicorn's licence binds a binary that links it.
if(M1PMU_SIM)
  set(CPACK_RPM_PACKAGE_LICENSE "MIT AND GPL-2.0-only")
else()
  set(CPACK_RPM_PACKAGE_LICENSE MIT)
endif()
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION /usr/src /usr/share/man /usr/share/man/man1
    /usr/${CMAKE_INSTALL_LIBDIR}/pkgconfig)
include(CPack)

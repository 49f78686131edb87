# Cross-builds for the guest. M1PMU_SYSROOT is the folder of arm64 packages that ./fetch unpacks;
# libc and libstdc++ come with the compiler.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES M1PMU_SYSROOT)

set(CMAKE_FIND_ROOT_PATH ${M1PMU_SYSROOT})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_SKIP_BUILD_RPATH ON)
# Debian keeps zlib, which libelf needs, in /lib.
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,-rpath-link,${M1PMU_SYSROOT}/lib/aarch64-linux-gnu)

set(ENV{PKG_CONFIG_SYSROOT_DIR} ${M1PMU_SYSROOT})
set(ENV{PKG_CONFIG_LIBDIR} ${M1PMU_SYSROOT}/usr/lib/aarch64-linux-gnu/pkgconfig)

# A toolchain file for Debian's gcc-aarch64-linux-gnu. Libraries for the target, such as Jansson, are
# looked for only under CMAKE_FIND_ROOT_PATH, which the caller may add to.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
find_program(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)

list(APPEND CMAKE_FIND_ROOT_PATH /usr/aarch64-linux-gnu)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()

find_program(KSCOPE_QEMU qemu-aarch64)
if(KSCOPE_QEMU)
  set(CMAKE_CROSSCOMPILING_EMULATOR ${KSCOPE_QEMU} -L /usr/aarch64-linux-gnu)
endif()

cmake_minimum_required(VERSION 3.18)
project(kscope VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "The profiler, debugger and autotuner for Kokkos programs")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(KscopeBuild)

option(KSCOPE_WERROR "Treat compiler warnings as errors" OFF)
option(KSCOPE_BUILD_EXAMPLES "Build the Kokkos examples" OFF)
option(KSCOPE_BUILD_TESTS "Build the tests, the benchmarks and the examples" OFF)
set(KSCOPE_SANITIZE "" CACHE STRING "Sanitizers for everything built, such as address,undefined")

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The type of build" FORCE)
endif()
if(KSCOPE_SANITIZE)
  add_compile_options(-fsanitize=${KSCOPE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${KSCOPE_SANITIZE})
endif()

find_package(Threads REQUIRED)
add_subdirectory(src)

if(KSCOPE_BUILD_EXAMPLES OR KSCOPE_BUILD_TESTS)
  include(KscopeKokkos)
  add_subdirectory(examples)
endif()
if(KSCOPE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()

kscope_print_features()

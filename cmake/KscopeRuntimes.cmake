# The libraries through which OpenMP, OpenACC and RAJA report to kscope.

# The first two headers lie among a compiler's own, which must not shadow those of the one in use.
function(kscope_use_header_of NAME target)
  target_compile_options(${target} PRIVATE -idirafter${KSCOPE_${NAME}_INCLUDE})
endfunction()

execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=include
  OUTPUT_VARIABLE own_headers OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
file(GLOB clang_headers /usr/lib/llvm-*/lib/clang/*/include /usr/lib*/clang/*/include)
file(GLOB gcc_headers /usr/lib*/gcc/*/*/include)

kscope_find_part(OPENMP missing TITLE "openmp" HEADER omp-tools.h HINTS ${own_headers} ${clang_headers})
if(NOT missing)
  kscope_source_library(openmp sources/openmp/openmp.library.c)
  kscope_use_header_of(OPENMP kscope_openmp)
endif()

kscope_find_part(OPENACC missing TITLE "openacc" HEADER acc_prof.h HINTS ${own_headers} ${gcc_headers})
if(NOT missing)
  kscope_source_library(openacc sources/openacc/openacc.library.c)
  kscope_use_header_of(OPENACC kscope_openacc)
endif()

# Only headers are needed. RAJA's own CMake package would bring in its back ends' toolchains.
if(NOT CMAKE_CXX_COMPILER)
  kscope_feature("raja" "no C++ compiler")
  return()
endif()
kscope_find_part(RAJA missing TITLE "raja" HEADER RAJA/util/PluginStrategy.hpp
  HINTS ${RAJA_ROOT} $ENV{RAJA_ROOT})
if(NOT missing)
  find_path(KSCOPE_CAMP_INCLUDE camp/camp.hpp HINTS ${KSCOPE_RAJA_INCLUDE} ${camp_ROOT} $ENV{camp_ROOT}
    PATH_SUFFIXES include REQUIRED)
  kscope_source_library(raja sources/raja/raja.library.cpp)
  get_target_property(options kscope_raja COMPILE_OPTIONS)
  list(REMOVE_ITEM options -Wstrict-prototypes) # for C only
  set_target_properties(kscope_raja PROPERTIES COMPILE_OPTIONS "${options}" VISIBILITY_INLINES_HIDDEN ON)
  if(NOT CMAKE_CXX_STANDARD)
    set_target_properties(kscope_raja PROPERTIES CXX_STANDARD 17)
  endif()
  target_include_directories(kscope_raja SYSTEM PRIVATE ${KSCOPE_RAJA_INCLUDE} ${KSCOPE_CAMP_INCLUDE})
  # A RAJA with OpenMP refuses to be included without it.
  file(STRINGS ${KSCOPE_RAJA_INCLUDE}/RAJA/config.hpp has_openmp REGEX "^#define RAJA_ENABLE_OPENMP$")
  if(has_openmp)
    target_compile_options(kscope_raja PRIVATE -fopenmp)
  endif()
endif()

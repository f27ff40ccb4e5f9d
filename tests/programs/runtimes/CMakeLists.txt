# Programs for the openmp, openacc and raja tools. They keep lines and calls as they are written.
set(as_written -g -O1 -fno-inline -fno-optimize-sibling-calls)

function(kscope_runtime_program name flag)
  target_compile_options(${name} PRIVATE ${flag} ${as_written})
  target_link_options(${name} PRIVATE ${flag})
  target_link_libraries(${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

if(TARGET kscope_openmp AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  add_executable(openmp_gcc openmp_scenes.c)
  add_library(openmp_constructor MODULE openmp_constructor.c)
  foreach(target openmp_gcc openmp_constructor)
    kscope_c_target(${target})
    kscope_runtime_program(${target} -fopenmp)
  endforeach()
  target_link_options(openmp_constructor PRIVATE -s)
  if(TARGET kscope_kokkos)
    add_executable(openmp_in_kokkos openmp_in_kokkos.cpp)
    kscope_runtime_program(openmp_in_kokkos -fopenmp)
    target_link_libraries(openmp_in_kokkos PRIVATE kscope_kokkos)
  endif()
endif()

# Clang's code reports more than GCC's. It cannot load a kscope that has GCC's sanitizers.
find_program(KSCOPE_CLANG clang)
if(TARGET kscope_openmp AND KSCOPE_CLANG AND NOT KSCOPE_SANITIZE)
  set(compile ${KSCOPE_CLANG} -D_GNU_SOURCE -fopenmp=libomp ${as_written}
    ${CMAKE_CURRENT_SOURCE_DIR}/openmp_scenes.c -pthread -ldl -o)
  execute_process(COMMAND ${compile} ${CMAKE_CURRENT_BINARY_DIR}/clang_trial
    RESULT_VARIABLE lacks_openmp OUTPUT_QUIET ERROR_QUIET)
  if(NOT lacks_openmp)
    add_custom_command(OUTPUT openmp_clang COMMAND ${compile} openmp_clang
      DEPENDS openmp_scenes.c ../steps.h)
    add_custom_target(openmp_by_clang ALL DEPENDS openmp_clang)
  endif()
endif()

if(TARGET kscope_openacc AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  add_executable(openacc_scenes openacc_scenes.c)
  kscope_c_target(openacc_scenes)
  kscope_use_header_of(OPENACC openacc_scenes)
  kscope_runtime_program(openacc_scenes -fopenacc)
  target_link_options(openacc_scenes PRIVATE -foffload=disable)
  set_target_properties(openacc_scenes PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # clang-tidy has no OpenACC
endif()

if(TARGET kscope_raja)
  find_package(RAJA QUIET HINTS ${KSCOPE_RAJA_INCLUDE}/..)
  if(RAJA_FOUND)
    add_executable(raja_scenes raja_scenes.cpp)
    target_link_libraries(raja_scenes PRIVATE RAJA)
    set_target_properties(raja_scenes PROPERTIES CXX_STANDARD 17)
  endif()
endif()

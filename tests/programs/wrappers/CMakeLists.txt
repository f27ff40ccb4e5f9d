# Unoptimised, so that every call and frame in the source is there at run time.
function(wrapper_test_program name)
  kscope_c_target(${name})
  target_compile_options(${name} PRIVATE -O0 -g -fno-builtin)
  target_link_libraries(${name} PRIVATE Threads::Threads)
endfunction()

add_library(late_free SHARED late_free.c)
add_executable(heap_user heap_user.c)
add_executable(thread_user thread_user.c)
foreach(name late_free heap_user thread_user)
  wrapper_test_program(${name})
endforeach()
target_link_libraries(heap_user PRIVATE late_free)

add_executable(malloc_pairs malloc_pairs.c)
kscope_c_target(malloc_pairs)
target_link_libraries(malloc_pairs PRIVATE Threads::Threads)

if(TARGET kscope_kokkos)
  add_executable(kokkos_user kokkos_user.cpp)
  target_compile_options(kokkos_user PRIVATE -O0 -g -fno-builtin-malloc -fno-builtin-free)
  target_link_libraries(kokkos_user PRIVATE kscope_kokkos Threads::Threads)
endif()

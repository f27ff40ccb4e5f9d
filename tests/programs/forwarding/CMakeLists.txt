# Programs for the caliper, likwid and gperftools tools.
add_library(made_up_likwid MODULE made_up_likwid.c)
kscope_c_target(made_up_likwid)

if(TARGET kscope_kokkos)
  add_executable(burner burner.cpp)
  target_link_libraries(burner PRIVATE kscope_kokkos Threads::Threads)
endif()

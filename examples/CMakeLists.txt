if(TARGET kscope_kokkos)
  add_executable(cg_solve cg_solve.cpp)
  target_link_libraries(cg_solve PRIVATE kscope_kokkos)
endif()

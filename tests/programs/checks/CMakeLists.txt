# The program for the check tool.
if(TARGET kscope_kokkos)
  add_executable(mistakes mistakes.cpp)
  target_link_libraries(mistakes PRIVATE kscope_kokkos Threads::Threads)
  target_compile_options(mistakes PRIVATE -O0 -g0) # quicker to compile
endif()

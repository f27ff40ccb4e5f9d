add_library(opened_late MODULE opened_late.c)
kscope_c_target(opened_late)

if(CMAKE_CXX_COMPILER)
  add_executable(sampled_hard sampled_hard.cpp)
  target_include_directories(sampled_hard PRIVATE .)
  target_compile_definitions(sampled_hard PRIVATE LATE_LIBRARY="$<TARGET_FILE:opened_late>")
  target_link_libraries(sampled_hard PRIVATE kscope Threads::Threads ${CMAKE_DL_LIBS})
endif()

if(TARGET kscope_kokkos)
  add_library(packaged SHARED packaged.c)
  kscope_c_target(packaged)
  target_compile_options(packaged PRIVATE -O2 -g0 -fno-omit-frame-pointer -fno-sanitize=all)
  add_executable(code_scenes code_scenes.cpp)
  target_compile_options(code_scenes PRIVATE -O2 -g -fomit-frame-pointer -fno-sanitize=all)
  target_link_options(code_scenes PRIVATE LINKER:-z,now) # or binding would wipe the stale frames
  target_link_libraries(code_scenes PRIVATE kscope_kokkos packaged)
endif()

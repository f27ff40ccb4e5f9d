# A GPU back end whose records come from the test. It lies among the plug-ins, but is not installed.
add_library(scripted_gpu MODULE scripted.plugin.c)
kscope_c_target(scripted_gpu)
set_target_properties(scripted_gpu PROPERTIES PREFIX "" OUTPUT_NAME scripted
  LIBRARY_OUTPUT_DIRECTORY ${KSCOPE_LIB}/kscope)

add_executable(gpu_script gpu_script.c)
kscope_c_target(gpu_script)
target_link_libraries(gpu_script PRIVATE kscope ${CMAKE_DL_LIBS})

if(Kokkos_ENABLE_CUDA)
  add_executable(gpu_faults faults.cpp)
  target_link_libraries(gpu_faults PRIVATE kscope_kokkos)
endif()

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

# Stand-ins for the vendors' libraries, under their names, each release in a folder of its own.
function(kscope_made_up_library target folder name)
  add_library(${target} SHARED ${ARGN})
  kscope_c_target(${target})
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY ${folder})
endfunction()
set(sdk made_up_sdk.c made_up_sdk_counters.c made_up_hip.c)
kscope_made_up_library(made_up_rocm_6 rocm-6 librocprofiler-sdk.so ${sdk})
target_compile_definitions(made_up_rocm_6 PRIVATE HAS_FORMER_NAMES)
kscope_made_up_library(made_up_rocm_7 rocm-7 librocprofiler-sdk.so ${sdk})
kscope_made_up_library(made_up_register rocm-7 librocprofiler-register.so.0 made_up_xpti.c)
kscope_made_up_library(made_up_smi rocm-7 libmade_up_smi.so made_up_smi.c)
kscope_made_up_library(made_up_xpti oneapi libxptifw.so made_up_xpti.c)
kscope_made_up_library(made_up_ur oneapi libur_loader.so.0 made_up_ur.c)
target_link_libraries(made_up_ur PRIVATE made_up_xpti)
kscope_made_up_library(made_up_sycl oneapi libsycl.so.8 made_up_sycl.c)
target_link_libraries(made_up_sycl PRIVATE made_up_ur)

foreach(program runtime_script hip_script)
  add_executable(${program} runtime_script.c)
  kscope_c_target(${program})
  target_link_libraries(${program} PRIVATE kscope ${CMAKE_DL_LIBS})
endforeach()
# As a HIP program does, this one links the library that loads the SDK.
target_link_options(hip_script PRIVATE LINKER:--no-as-needed)
target_link_libraries(hip_script PRIVATE made_up_register)
add_executable(gpu_model gpu_model.c)
kscope_c_target(gpu_model)
target_link_libraries(gpu_model PRIVATE kscope ${CMAKE_DL_LIBS})

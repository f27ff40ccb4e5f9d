find_path(KSCOPE_JANSSON_INCLUDE jansson.h)
find_library(KSCOPE_JANSSON_LIBRARY jansson)

file(GLOB_RECURSE stages CONFIGURE_DEPENDS
  base/*.c record/*.c profile/*.c analysis/*.c report/*.c catalog/*.c tools/*.c)
list(FILTER stages EXCLUDE REGEX "(profile/load|\\.plugin)\\.c$")
add_library(kscope_stages STATIC ${stages})
kscope_c_target(kscope_stages)
target_link_libraries(kscope_stages PUBLIC Threads::Threads m ${CMAKE_DL_LIBS})

file(GLOB runtime CONFIGURE_DEPENDS runtime/*.c)
add_library(kscope SHARED ${runtime})
kscope_c_target(kscope)
target_link_libraries(kscope PRIVATE kscope_stages)
# nodelete: exit handlers and MPI callbacks point into the library for the life of the process.
target_link_options(kscope PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/runtime/exports.map LINKER:-z,nodelete)
set_target_properties(kscope PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${KSCOPE_LIB})
install(TARGETS kscope LIBRARY DESTINATION lib)
kscope_feature("libkscope.so" "")

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS catalog/presets.def)
file(STRINGS catalog/presets.def presets REGEX "^KS_PRESET")
foreach(preset IN LISTS presets)
  string(REGEX REPLACE "^KS_PRESET\\(\"?([^,\"]+).*" "\\1" name "${preset}")
  kscope_alias(lib lib${name}.so libkscope.so)
  kscope_alias(lib ${name}.so libkscope.so)
endforeach()

include(KscopePlugins)
kscope_plugin(cupti TITLE "CUDA device timing and cuda-api" SOURCE tools/cuda/cupti.plugin.c
  HEADER cupti.h LIBRARY cupti HINTS ${KSCOPE_CUDA_HINTS})
if(TARGET kscope_plugin_cupti) # CUPTI may live apart from the headers that it includes
  find_path(KSCOPE_CUDA_INCLUDE cuda.h HINTS ${KSCOPE_CUDA_HINTS} PATH_SUFFIXES include REQUIRED)
  target_include_directories(kscope_plugin_cupti SYSTEM PRIVATE ${KSCOPE_CUDA_INCLUDE})
endif()
kscope_plugin(nvml TITLE "gpu-monitor for NVIDIA" SOURCE tools/gpu_monitor/nvml.plugin.c
  HEADER nvml.h LIBRARY nvidia-ml HINTS ${KSCOPE_CUDA_HINTS})
kscope_plugin(rocm_smi TITLE "gpu-monitor for AMD" SOURCE tools/gpu_monitor/rocm_smi.plugin.c
  HEADER rocm_smi/rocm_smi.h LIBRARY rocm_smi64 HINTS ${KSCOPE_ROCM_HINTS})

if(NOT KSCOPE_JANSSON_INCLUDE OR NOT KSCOPE_JANSSON_LIBRARY)
  kscope_feature("the kscope command" "needs Jansson (libjansson-dev)")
  return()
endif()
add_library(kscope_load STATIC profile/load.c)
kscope_c_target(kscope_load)
target_include_directories(kscope_load SYSTEM PRIVATE ${KSCOPE_JANSSON_INCLUDE})
target_link_libraries(kscope_load PUBLIC kscope_stages ${KSCOPE_JANSSON_LIBRARY})

file(GLOB verbs CONFIGURE_DEPENDS cli/*.c)
add_executable(kscope_command ${verbs})
kscope_c_target(kscope_command)
target_link_libraries(kscope_command PRIVATE kscope_load)
set_target_properties(kscope_command PROPERTIES
  OUTPUT_NAME kscope RUNTIME_OUTPUT_DIRECTORY ${KSCOPE_BIN} INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS kscope_command RUNTIME DESTINATION bin)
kscope_feature("the kscope command" "")

find_path(KSCOPE_JANSSON_INCLUDE jansson.h)
find_library(KSCOPE_JANSSON_LIBRARY jansson)

file(GLOB_RECURSE stages CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
# What only the command runs, since it reads JSON with Jansson.
set(of_command "^cli/|^compat/.*(commands/|timer_readers)")
set(verbs ${stages})
list(FILTER verbs INCLUDE REGEX ${of_command})
list(FILTER verbs EXCLUDE REGEX "\\.library\\.c$")
list(FILTER stages EXCLUDE REGEX "^runtime/|${of_command}")
list(FILTER stages EXCLUDE REGEX "(profile/load.*|profile/json_input|job/(inputs|load_parts)|linked_plugins|\\.plugin|\\.library)\\.c$")
include(KscopeChoices)
kscope_choose_tools(${CMAKE_CURRENT_BINARY_DIR}/chosen_tools.def)
set(system_libraries Threads::Threads m rt ${CMAKE_DL_LIBS})

file(GLOB page_files CONFIGURE_DEPENDS report/html/page/*)
set(embed_page ${PROJECT_SOURCE_DIR}/cmake/KscopePage.cmake)
add_custom_command(OUTPUT html_page.c DEPENDS ${page_files} ${embed_page} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/report/html/page -DOUTPUT=html_page.c
          -P ${embed_page})

add_library(kscope_objects OBJECT ${stages} ${CMAKE_CURRENT_BINARY_DIR}/html_page.c)
kscope_c_target(kscope_objects)
set_property(SOURCE toolkit/tool.c PROPERTY COMPILE_DEFINITIONS
  KS_CHOSEN_TOOLS="${CMAKE_CURRENT_BINARY_DIR}/chosen_tools.def")
# The roofline's loops must run at the CPU's speed in every type of build.
set_property(SOURCE roofline/loops.c PROPERTY COMPILE_OPTIONS
  -O2 -ffp-contract=fast -fno-sanitize=all)
kscope_find_peer(CALIPER Caliper caliper)
kscope_find_peer(APEX APEX apex)

# As an archive, so that each user takes only the objects that it needs.
add_library(kscope_stages STATIC $<TARGET_OBJECTS:kscope_objects> base/linked_plugins.c)
kscope_c_target(kscope_stages)
target_link_libraries(kscope_stages PUBLIC ${system_libraries})

file(GLOB runtime CONFIGURE_DEPENDS runtime/*.c)
add_library(kscope_runtime OBJECT ${runtime})
kscope_c_target(kscope_runtime)
target_include_directories(kscope_runtime PRIVATE ${PROJECT_SOURCE_DIR}/include)

add_library(kscope SHARED $<TARGET_OBJECTS:kscope_runtime>)
target_link_libraries(kscope PRIVATE kscope_stages)
# nodelete: exit handlers and MPI callbacks point into the library for the life of the process.
target_link_options(kscope PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/runtime/exports.map)
set_target_properties(kscope PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${KSCOPE_LIB})

add_library(kscope_static STATIC
  $<TARGET_OBJECTS:kscope_runtime> $<TARGET_OBJECTS:kscope_objects> base/linked_plugins.c)
kscope_c_target(kscope_static)
target_link_libraries(kscope_static INTERFACE pthread m rt ${CMAKE_DL_LIBS})
set_target_properties(kscope_static PROPERTIES
  OUTPUT_NAME kscope EXPORT_NAME static ARCHIVE_OUTPUT_DIRECTORY ${KSCOPE_LIB})
kscope_feature("libkscope.so and libkscope.a" "")

include(KscopePlugins)
kscope_plugin(cupti TITLE "CUDA device timing and cuda-api" SOURCE gpu/cuda/cupti.plugin.c
  HEADER cupti.h AT_LEAST cupti_version.h CUPTI_API_VERSION 19 "CUDA 12" HINTS ${KSCOPE_CUDA_HINTS})
if(TARGET kscope_plugin_cupti) # CUPTI may live apart from the headers that it includes
  find_path(KSCOPE_CUDA_INCLUDE cuda.h HINTS ${KSCOPE_CUDA_HINTS} PATH_SUFFIXES include REQUIRED)
  # cupti_profiler_host.h is C, but includes <string>.
  file(GENERATE OUTPUT for_cupti/string CONTENT "")
  target_include_directories(kscope_plugin_cupti SYSTEM PRIVATE ${KSCOPE_CUDA_INCLUDE} ${CMAKE_CURRENT_BINARY_DIR}/for_cupti)
  get_filename_component(cupti_folder ${KSCOPE_CUPTI_INCLUDE} DIRECTORY)
  target_compile_definitions(kscope_plugin_cupti PRIVATE KS_CUPTI_FOLDER="${cupti_folder}")
  file(GLOB cupti_sources CONFIGURE_DEPENDS gpu/cuda/*.plugin.c)
  target_sources(kscope_plugin_cupti PRIVATE ${cupti_sources})
endif()
# These two declare what they use of their runtimes. The runtime may close one that kscope still runs.
kscope_plugin(rocprofiler TITLE "HIP device timing and hip-api" SOURCE gpu/hip/rocprofiler.plugin.c)
kscope_plugin(xpti TITLE "SYCL device timing" SOURCE gpu/sycl/xpti.plugin.c)
foreach(module kscope_plugin_rocprofiler_module kscope_plugin_xpti_module)
  if(TARGET ${module})
    target_link_libraries(${module} PRIVATE kscope_stages)
    target_link_options(${module} PRIVATE LINKER:-z,nodelete)
  endif()
endforeach()
kscope_plugin(nvml TITLE "gpu-monitor for NVIDIA" SOURCE gpu/monitor/nvml.plugin.c
  HEADER nvml.h LIBRARY nvidia-ml HINTS ${KSCOPE_CUDA_HINTS})
kscope_plugin(rocm_smi TITLE "gpu-monitor for AMD" SOURCE gpu/monitor/rocm_smi.plugin.c
  HEADER rocm_smi/rocm_smi.h LIBRARY rocm_smi64 HINTS ${KSCOPE_ROCM_HINTS})
kscope_plugin(itt TITLE "vtune and vtune-focused" SOURCE connectors/itt.plugin.c
  HEADER ittnotify.h LIBRARY ittnotify
  HINTS ${VTune_ROOT} $ENV{VTUNE_HOME} $ENV{VTUNE_PROFILER_DIR} $ENV{VTUNE_PROFILER_DIR}/sdk)
if(TARGET kscope_plugin_itt) # ittnotify is an archive, and the program may have its own copy
  target_link_options(kscope_plugin_itt_module PRIVATE LINKER:--exclude-libs,ALL)
endif()
kscope_plugin(nvtx TITLE "nvtx and nvtx-focused" SOURCE connectors/nvtx.plugin.c
  HEADER nvtx3/nvToolsExt.h HINTS ${KSCOPE_CUDA_HINTS})
kscope_plugin(papi TITLE "papi" SOURCE connectors/papi.plugin.c
  HEADER papi.h LIBRARY papi AT_LEAST papi.h PAPI_VERSION 6 "PAPI 6"
  HINTS ${PAPI_ROOT} $ENV{PAPI_ROOT} $ENV{PAPI_DIR})

kscope_plugin(events TITLE "PAPI's names for --meters" SOURCE tools/meters/events.plugin.c
  HEADER perfmon/pfmlib_perf_event.h LIBRARY pfm HINTS ${PAPI_ROOT} $ENV{PAPI_ROOT} $ENV{PAPI_DIR} NEEDS papi)
kscope_find_part(SYSTEMTAP missing TITLE "systemtap" HEADER sys/sdt.h)
if(NOT missing)
  set_source_files_properties(connectors/systemtap.c PROPERTIES
    COMPILE_DEFINITIONS KS_HAS_SDT COMPILE_OPTIONS -idirafter${KSCOPE_SYSTEMTAP_INCLUDE})
endif()

kscope_plugin(dw TITLE "source lines for addresses" SOURCE symbols/dw.plugin.c
  HEADER elfutils/libdwfl.h LIBRARY dw)
kscope_plugin(units TITLE "the compiler's flags of unoptimized kernels" SOURCE symbols/units.plugin.c
  HEADER elfutils/libdw.h LIBRARY dw NEEDS dw)
if(TARGET kscope_plugin_dw)
  target_sources(kscope_plugin_dw PRIVATE symbols/dw_index.plugin.c)
  find_library(KSCOPE_ELF_LIBRARY elf HINTS ${KSCOPE_DW_INCLUDE}/.. PATH_SUFFIXES lib64 lib REQUIRED)
  target_link_libraries(kscope_plugin_dw_module PRIVATE ${KSCOPE_ELF_LIBRARY})
endif()
kscope_plugin(unwind TITLE "call stacks" SOURCE symbols/unwind.plugin.c HEADER libunwind.h
  LIBRARY unwind-${CMAKE_SYSTEM_PROCESSOR})
kscope_plugin(zlib TITLE "compressed timelines" SOURCE tools/trace/zlib.plugin.c HEADER zlib.h LIBRARY z)
kscope_plugin(otf2 TITLE "OTF2 timelines" SOURCE tools/trace/otf2.plugin.c
  HEADER otf2/otf2.h LIBRARY otf2 AT_LEAST otf2/OTF2_GeneralDefinitions.h OTF2_VERSION_MAJOR 3 "OTF2 3"
  HINTS ${OTF2_ROOT} $ENV{OTF2_ROOT})
if(TARGET kscope_plugin_otf2)
  target_sources(kscope_plugin_otf2_module PRIVATE catalog/kinds.c)
  kscope_c_target(kscope_plugin_otf2_module)
endif()
kscope_plugin(pcre2 TITLE "the kernel filter" SOURCE tools/filter/pcre2.plugin.c
  HEADER pcre2.h LIBRARY pcre2-8)
kscope_source_library(tune tune/tune.library.c)
include(KscopeWrappers)
include(KscopeRuntimes)
include(KscopePackage)

if(NOT KSCOPE_JANSSON_INCLUDE OR NOT KSCOPE_JANSSON_LIBRARY)
  kscope_feature("the kscope command" "needs Jansson (libjansson-dev)")
  return()
endif()
file(GLOB loaders CONFIGURE_DEPENDS profile/load*.c)
add_library(kscope_load STATIC ${loaders} profile/json_input.c job/inputs.c job/load_parts.c)
kscope_c_target(kscope_load)
target_include_directories(kscope_load SYSTEM PRIVATE ${KSCOPE_JANSSON_INCLUDE})
target_link_libraries(kscope_load PUBLIC kscope_stages ${KSCOPE_JANSSON_LIBRARY})

add_executable(kscope_command ${verbs})
kscope_c_target(kscope_command)
target_link_libraries(kscope_command PRIVATE kscope_load)
set_target_properties(kscope_command PROPERTIES
  OUTPUT_NAME kscope RUNTIME_OUTPUT_DIRECTORY ${KSCOPE_BIN} INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS kscope_command RUNTIME DESTINATION bin)
foreach(name kp_reader kp_json_writer apex_exec apex-treesummary.py counter_scatterplot.py task_scatterplot.py)
  kscope_alias(bin ${name} kscope)
endforeach()
kscope_feature("the kscope command" "")

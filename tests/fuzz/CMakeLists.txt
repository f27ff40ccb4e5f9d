file(GLOB common CONFIGURE_DEPENDS common/*.c)
add_library(fuzz_common OBJECT ${common})
kscope_c_target(fuzz_common)
target_compile_definitions(fuzz_common PRIVATE
  SAMPLE_PROFILE="${CMAKE_CURRENT_SOURCE_DIR}/seeds/profile.json")

file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(fuzz_${name} ${source})
  kscope_c_target(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_common kscope_load)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()
target_sources(fuzz_task_tree PRIVATE ${PROJECT_SOURCE_DIR}/src/compat/apex/commands/tree_file.c)
target_sources(fuzz_apex_conf PRIVATE ${PROJECT_SOURCE_DIR}/src/compat/apex/commands/exec.c)
target_sources(fuzz_scatter PRIVATE ${PROJECT_SOURCE_DIR}/src/compat/apex/commands/scatterplots.c)
target_sources(fuzz_arena PRIVATE ${PROJECT_SOURCE_DIR}/src/cli/top/stacks.c)

# Tracing comparisons helps to get through a reader. In the code that writes, it only takes time.
set(src ${PROJECT_SOURCE_DIR}/src)
file(GLOB_RECURSE writers ${src}/report/*.c ${src}/compat/*layout*.c ${src}/compat/apex/layouts/*.c)
foreach(name alloc buffer hash_table intern json map printable text)
  list(APPEND writers ${src}/base/${name}.c)
endforeach()
set_property(SOURCE ${writers} TARGET_DIRECTORY kscope_objects APPEND PROPERTY COMPILE_OPTIONS
  -fno-sanitize-coverage=trace-cmp)

# The libraries that LD_PRELOAD puts in front of the C library.
kscope_source_library(threads sources/threads/threads.library.c)

kscope_source_library(heap sources/heap/heap.library.c sources/heap/unwind.library.c)
target_link_options(kscope_heap PRIVATE -static-libgcc LINKER:--exclude-libs,ALL)
# A sanitizer allocates while it starts, when checked code cannot run yet.
target_compile_options(kscope_heap PRIVATE -fno-builtin -fno-sanitize=all)

# It is preloaded by default, and so links nothing that would change a process with no MPI.
add_library(kscope_mpi SHARED sources/mpi/wrappers.library.c sources/mpi/binding.library.c base/bindings.c)
kscope_c_target(kscope_mpi)
target_compile_options(kscope_mpi PRIVATE -fno-sanitize=all -fno-lto)
target_link_libraries(kscope_mpi PRIVATE ${CMAKE_DL_LIBS})
target_link_options(kscope_mpi PRIVATE -fno-sanitize=all LINKER:-z,nodelete
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/sources/mpi/exports.map)
set_target_properties(kscope_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${KSCOPE_LIB})
add_dependencies(kscope_mpi kscope)
install(TARGETS kscope_mpi LIBRARY DESTINATION lib)

# It lands in shells and helpers too, and so links only the C library.
add_library(kscope_variables SHARED cli/run/variables.library.c toolkit/kokkos_sign.c symbols/elf_file.c)
kscope_c_target(kscope_variables)
target_compile_options(kscope_variables PRIVATE -fno-sanitize=all)
target_link_libraries(kscope_variables PRIVATE ${CMAKE_DL_LIBS})
target_link_options(kscope_variables PRIVATE -fno-sanitize=all)
set_target_properties(kscope_variables PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${KSCOPE_LIB})
add_dependencies(kscope kscope_variables)
install(TARGETS kscope_variables LIBRARY DESTINATION lib)

kscope_feature("mpi, threads and heap" "")

# The libraries that LD_PRELOAD puts in front of the C library.
kscope_source_library(threads sources/threads/threads.library.c)

kscope_source_library(heap sources/heap/heap.library.c sources/heap/unwind.library.c)
target_link_options(kscope_heap PRIVATE -static-libgcc LINKER:--exclude-libs,ALL)
# A sanitizer allocates while it starts, when checked code cannot run yet.
target_compile_options(kscope_heap PRIVATE -fno-builtin -fno-sanitize=all)

kscope_feature("threads and heap" "")

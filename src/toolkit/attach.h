// All that the library of a source needs from libkscope.so, for C and C++.
#pragma once
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// Switches the tool on and returns its calls, or NULL if kscope has no such tool. It allocates
// nothing and starts nothing, so a process with no event stays silent.
__attribute__((visibility("default"))) const void *kscope_attach(const char *tool,
                                                                 size_t calls_size);

#ifdef __cplusplus
}
#endif

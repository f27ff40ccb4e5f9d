// The program and the libraries that are loaded in this process.
#pragma once

#include "base/compiler.h"

// In hexadecimal, or empty if the linker wrote none. Needs ks_guarded.
const char *ks_program_build_id(void);

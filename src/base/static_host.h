// A statically linked program can open a library, but gives it a second C library that is only half
// started, with no thread-local variables or threads. kscope must do nothing there.
#pragma once

#include <stdbool.h>

// False if kscope is linked into such a program, where all is well.
bool ks_was_opened_by_static_program(void);

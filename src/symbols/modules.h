// The program and the libraries that are loaded in this process.
#pragma once

#include "base/compiler.h"

// It lasts as long as the process, even if the library is closed.
typedef struct ks_module {
  uintptr_t start, end, bias; // an address less the bias is an address in the file
  uintptr_t unwind_index;     // .eh_frame_hdr, or 0
  const char *path;
  const char *build_id; // as ks_module_identity gives it
  bool is_program;
  struct ks_module *next;
} ks_module;

// Catches up with the dynamic loader, whose lock it takes. For one thread at a time.
void ks_modules_refresh(void);
// As of the last refresh, or NULL. Safe in a signal handler.
const ks_module *ks_module_at(uintptr_t address);

// In hexadecimal, or empty if the linker wrote none. Needs ks_guarded.
const char *ks_program_build_id(void);

enum { KS_IDENTITY_SIZE = 65 };
// What tells one build of a file from another: its build id, or without one its size and date.
void ks_module_identity(char text[KS_IDENTITY_SIZE], const char *path, const void *build_id,
                        size_t size);

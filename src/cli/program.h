// What can be told about a program from its files, without running it.
#pragma once

#include "base/alloc.h"
#include "toolkit/kokkos_sign.h"

typedef struct {
  const char *path;
  bool is_binary, is_dynamic;
  ks_kokkos_sign kokkos;
  const char *kokkos_file; // that gave the sign
  bool can_load_tools;
  ks_strings libraries;
} ks_program;

// The executable file that a command names, searching PATH as a shell would; NULL if there is none.
const char *ks_program_find(const char *command);
ks_program ks_program_inspect(const char *path);
// A linked library whose file name starts so, or NULL.
const char *ks_program_library(const ks_program *program, const char *prefix);
// Why Kokkos might never load a tool in this program.
const char *ks_program_why_silent(const ks_program *program);

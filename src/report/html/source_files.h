// Finds the source files that a profile names. A profile may come from anyone and a page may go to
// anyone, so nothing is read but what lies in the folders that the user gave.
#pragma once

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/diagnostics.h"

typedef struct {
  const char *name; // as the profile has it
  int last_line;    // that the profile knows
  // The rest is filled in.
  const char *path, *inner; // where it is, and that within its folder; or NULL
  size_t likeness;          // the length of the end of `name` that was found
  const char *refusal;      // why there is no text, or NULL
  ks_buffer text;
} ks_source_file;

typedef KS_ARRAY(ks_source_file) ks_source_files;

// `folders` has colons between them. The files come first that should, if there is too much text.
void ks_source_files_read(ks_source_files *files, const char *folders);
bool ks_source_folders_check(const char *folders, ks_error *error);

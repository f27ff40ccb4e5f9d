// A file that stays open while the program runs. The program may close any descriptor, and open a
// file of its own under the same number, so the number is checked before each use.
#pragma once

#include "base/compiler.h"

typedef struct {
  const char *path; // NULL unless it is open
  int descriptor;
  uint64_t device, inode;
} ks_kept_file;

// As ks_file_create. False with errno set.
bool ks_kept_file_create(ks_kept_file *file, const char *path);
// For appending, opened again if need be. -1 with errno set, also if the name is another file's
// now.
int ks_kept_file_descriptor(ks_kept_file *file);
void ks_kept_file_close(ks_kept_file *file);

// Paths and folders. The texts are interned, so this is for code that runs under ks_guarded.
#pragma once

#include "base/alloc.h"
#include "base/diagnostics.h"

bool ks_is_folder(const char *path);
// With the folders above it. One that exists is fine.
bool ks_folder_make(const char *path, ks_error *error);
// For a folder of kscope's own, with nothing but files in it.
void ks_folder_remove(const char *path);
// The sorted paths in a folder whose names have this prefix and suffix.
ks_strings ks_folder_list(const char *folder, const char *prefix, const char *suffix);

const char *ks_path_name(const char *path);
const char *ks_path_folder(const char *path);
const char *ks_path_absolute(const char *path);
// With ".TAG" before the name's extension.
const char *ks_path_tagged(const char *path, const char *tag);
// The path without symbolic links, or NULL if there is no such file.
const char *ks_path_resolved(const char *path);
// Without its "." and "folder/..", unless a symbolic link makes that another file.
const char *ks_path_tidied(const char *path);
// The path as the user would type it from the working directory.
const char *ks_path_shown(const char *path);

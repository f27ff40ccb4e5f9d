// Files and paths. Nothing here raises a signal in the program, whatever the disk or pipe does.
#pragma once

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/diagnostics.h"

// False with errno set. Safe outside ks_guarded.
bool ks_write_all(int descriptor, const void *bytes, size_t size);

// Writes the file whole or not at all. A device or a pipe is written in place.
bool ks_file_write(const char *path, const ks_buffer *content, ks_error *error);
bool ks_file_is_stream(const char *path);
// Whether ks_file_write could succeed.
bool ks_file_check_writable(const char *path, ks_error *error);
// These add at most `limit` bytes to content.
bool ks_read_all(int descriptor, size_t limit, ks_buffer *content);
bool ks_file_read(const char *path, size_t limit, ks_buffer *content, ks_error *error);

bool ks_is_folder(const char *path);
// The sorted paths in a folder whose names have this prefix and suffix.
ks_strings ks_folder_list(const char *folder, const char *prefix, const char *suffix);

const char *ks_path_name(const char *path);
const char *ks_path_folder(const char *path);
const char *ks_path_absolute(const char *path);
// The path without symbolic links, or NULL if there is no such file.
const char *ks_path_resolved(const char *path);
// The path as the user would type it from the working directory.
const char *ks_path_shown(const char *path);

// Reading and writing files. Nothing here raises a signal in the program, whatever the disk or pipe
// does.
#pragma once

#include "base/buffer.h"
#include "base/diagnostics.h"

#include <signal.h>

// Between these two, a write neither raises a signal nor lets the thread be cancelled.
typedef struct {
  sigset_t mask;
  int cancel_state;
} ks_write_guard;
ks_write_guard ks_writes_begin(void);
void ks_writes_end(const ks_write_guard *guard, bool have_failed);

// False with errno set. Safe outside ks_guarded.
bool ks_write_all(int descriptor, const void *bytes, size_t size);

// Writes the file whole or not at all. A device or a pipe is written in place.
bool ks_file_write(const char *path, const ks_buffer *content, ks_error *error);
// The same for a file that is too large to hold in memory.
typedef struct ks_output {
  ks_buffer pending;
  // Replaces the pending bytes, as a compressor does. Optional.
  void (*filter)(void *state, ks_buffer *bytes, bool are_last);
  void *filter_state;
  const char *path, *temporary;
  int descriptor, failure;
} ks_output;

bool ks_output_open(ks_output *output, const char *path, ks_error *error);
// Writes what is pending, if that is much. A failure is told at the close.
void ks_output_drain(ks_output *output);
bool ks_output_close(ks_output *output, ks_error *error);

// For a file that must be there while it grows. One of that name is replaced, not written into.
int ks_file_create(const char *path);
double ks_file_date(const char *path); // of its last change; 0 if there is no such file
bool ks_file_is_stream(const char *path);
// Whether ks_file_write could succeed.
bool ks_file_check_writable(const char *path, ks_error *error);
// These add at most `limit` bytes to content.
bool ks_read_all(int descriptor, size_t limit, ks_buffer *content);
bool ks_file_read(const char *path, size_t limit, ks_buffer *content, ks_error *error);
// Refuses a file of more than `mebibytes`, and without reading it if its size is known.
bool ks_file_read_whole(const char *path, size_t mebibytes, ks_buffer *content, ks_error *error);

// Tagged with the rank if the job has several, unless it is a device or a pipe.
const char *ks_path_of_rank(const char *path, int rank, int world_size);
// The text at the start of a file, interned. Empty if it cannot be read.
const char *ks_file_start(const char *path, size_t limit);

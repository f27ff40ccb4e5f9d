// How a command ends: its last output and its exit status.
#pragma once

#include "base/buffer.h"
#include "base/diagnostics.h"

enum { KS_EXIT_OK, KS_EXIT_GATE_FAILED, KS_EXIT_BAD_INPUT };
// As for env(1), so that they stand apart from the program's own.
enum { KS_EXIT_LAUNCHER_FAILED = 125, KS_EXIT_CANNOT_EXECUTE, KS_EXIT_NOT_FOUND };

// Writes to standard output and frees the text. Returns the exit status.
int ks_finish_with(ks_buffer *text);
// The same into a file, unless the path is empty.
int ks_finish_into(ks_buffer *text, const char *path);
// Says what is wrong with the input, and returns the exit status for that.
int ks_refuse(const ks_error *error);

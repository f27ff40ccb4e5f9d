#pragma once

#include "base/buffer.h"

typedef void ks_entry_writer(ks_buffer *out, const char *term, const char *description);

// A term and its description, wrapped as a line of help.
void ks_put_help_entry(ks_buffer *out, const char *term, const char *description);
// The options that have one of these uses.
void ks_put_option_help(ks_buffer *out, unsigned uses, ks_entry_writer *put_entry);

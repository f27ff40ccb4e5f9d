// Layouts on their way to a terminal or a file, styled by the options.
#pragma once

#include "catalog/options.h"
#include "report/report.h"

// Whether it is a terminal that can be steered.
bool ks_takes_escapes(int descriptor);
// The style for writing `layout` to a descriptor, or to a file if that is -1.
ks_style ks_style_for(const ks_options *options, ks_layout *layout, int descriptor);
void ks_print_layout(int descriptor, ks_layout *layout, const ks_profile *profile,
                     const ks_options *options);
bool ks_write_layout(const char *path, ks_layout *layout, const ks_profile *profile,
                     const ks_options *options, ks_error *error);
// Writes after what the program has printed so far.
void ks_print(int descriptor, const ks_buffer *text);
// The format that the options choose, or NULL if they do not go together.
const ks_format_entry *ks_format_for(const ks_options *options, ks_error *error);

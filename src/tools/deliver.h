// Hands a finished profile to the user, alike from the library and from the launcher.
#pragma once

#include "catalog/options.h"
#include "report/report.h"

// Saves the profile if an output is named, and prints the report of each chosen tool.
// False if it could not be saved.
bool ks_deliver(const ks_profile *profile, const ks_options *options);
void ks_print_reports(const ks_profile *profile, const ks_options *options);
// For one process's profile, before any merge.
void ks_print_own_reports(const ks_profile *profile, const ks_options *options);
// Whether anything would be done with a merged profile.
bool ks_wants_merge(const ks_options *options);
// The folder for this run's part files.
const char *ks_parts_folder_for(const ks_options *options, const char *program);

// The style for writing `layout` to a descriptor, or to a file if that is -1.
ks_style ks_style_for(const ks_options *options, ks_layout *layout, int descriptor);
void ks_print_layout(int descriptor, ks_layout *layout, const ks_profile *profile,
                     const ks_options *options);
bool ks_write_layout(const char *path, ks_layout *layout, const ks_profile *profile,
                     const ks_options *options, ks_error *error);
// Writes after what the program has printed so far.
void ks_print(int descriptor, const ks_buffer *text);

// What the libFuzzer targets share. Each defines fuzz_one, which runs under ks_guarded.
#pragma once

#include "base/buffer.h"
#include "profile/profile.h"

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

// The input ends with a NUL beyond its size.
void fuzz_one(const ks_buffer *input);

// The path of a file with this content, until the next call.
const char *fuzz_file_with(const ks_buffer *content);
// Changes, until fuzz_one returns, into a folder that holds nothing. Returns its path.
const char *fuzz_enter_folder(void);
// Each SVG file in the working directory must be UTF-8, with finite figures in its tags.
void fuzz_check_plots(void);
// A small profile that has every part.
const ks_profile *fuzz_sample_profile(void);
// Does to a profile all that the command can: every layout, findings, a diff, a study and a merge.
void fuzz_use_profile(const ks_profile *profile);

// Reading a saved profile or a kernel timer's .dat file. This needs Jansson, so only the command
// links it.
#pragma once

#include "base/buffer.h"
#include "base/diagnostics.h"
#include "profile/profile.h"

// A kernel timer file names no run, so it gets this and its path as a run id.
#define KS_TIMER_RUN_ID "timer:"

// On failure the error names the file and the cause, and there is nothing to free.
bool ks_profile_load(ks_profile *profile, const char *path, ks_error *error);
// The same for JSON that is already in memory.
bool ks_profile_parse(ks_profile *profile, const ks_buffer *content, ks_error *error);

// The files of ranks that could not be merged in the job.
#pragma once

#include "base/diagnostics.h"
#include "profile/profile.h"

// The folder beside `output`.
const char *ks_parts_folder(const char *output, const char *run_id);
bool ks_profile_save_part(const ks_profile *profile, const char *folder, ks_error *error);
// How many ranks the parts in a folder hold, going by their names.
int ks_parts_rank_count(const char *folder);
ks_strings ks_parts_in(const char *folder);

// A node's latest save of its running ranks. Each profile in it follows this byte, as in RFC 7464.
#define KS_INTERIM_SEPARATOR "\x1e"
const char *ks_interim_path(const char *folder, const char *host);
ks_strings ks_interims_in(const char *folder);
void ks_interims_remove(const char *folder);

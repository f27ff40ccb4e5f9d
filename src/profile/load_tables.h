#pragma once

#include "profile/json_input.h"
#include "profile/profile.h"

// Reads the member "tables". `nodes` gives the profile's node for each of the file's.
void ks_load_tables(ks_json_input *in, const json_t *root, ks_profile *profile,
                    const uint32_t *nodes, size_t node_count);

// What was run. The facts are flat, so that they merge and compare alike. A key is a plain word
// such as "processor", or a section and a name in it: "tags.size", "command.0", "hosts.node17".
#pragma once

#include "base/buffer.h"
#include "profile/profile.h"

// In the file a section is an object, an array in order, or an array of values that all ranks add
// to.
typedef enum { KS_ORIGIN_WORD, KS_ORIGIN_OBJECT, KS_ORIGIN_LIST, KS_ORIGIN_SET } ks_origin_form;

ks_origin_form ks_origin_form_of(const char *section);
// A section's facts, with only their names for keys. A set is sorted.
ks_settings ks_origin_section(const ks_profile *profile, const char *section);
// Only the values, with a separator between.
const char *ks_origin_joined(const ks_profile *profile, const char *section, const char *separator);
// Sets are united. The rest comes from the profile with the lowest rank.
void ks_origin_merge(ks_profile *total, const ks_profile *more, bool has_lowest_rank);
void ks_origin_put_json(ks_buffer *out, const ks_profile *profile);

// What a list of meters and presets comes to.
#pragma once
#include "base/diagnostics.h"
#include "profile/profile.h"

typedef struct {
  ks_strings measured; // each once
  KS_ARRAY(ks_metric) quotients;
} ks_meter_wishes;

// False if a name is unknown; the others are still added.
bool ks_meter_wishes_add(ks_meter_wishes *wishes, const char *list, ks_error *error);
void ks_meter_wishes_free(ks_meter_wishes *wishes);

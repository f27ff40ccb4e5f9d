// What a list of meters and presets comes to.
#pragma once
#include "base/diagnostics.h"
#include "profile/profile.h"

typedef struct {
  ks_strings measured; // each once
  KS_ARRAY(ks_metric) quotients;
} ks_meter_request;

// False if a name is unknown; the others are still added.
bool ks_meter_request_add(ks_meter_request *request, const char *list, ks_error *error);
void ks_meter_request_free(ks_meter_request *request);

// A quick way from a profile's text to Jansson's values, for reading thousands of profiles.
#pragma once

#include "base/buffer.h"
#include "catalog/tables.h"

#include <jansson.h>

// The tables that are not needed are passed over unchecked. NULL for all but plain, valid JSON:
// Jansson's own parser then takes the rest, or says what is wrong. ks_json_drop frees the values.
json_t *ks_json_skim(const ks_buffer *content, bool (*needs)(ks_table_id table));

// Typed values out of a JSON document. Reading goes on after a fault with harmless values, and the
// first fault is the one reported.
#pragma once

#include "base/buffer.h"
#include "base/diagnostics.h"

#include <jansson.h>

#define KS_LARGEST_FIGURE 1e30

typedef struct {
  ks_error *error;
  bool failed;
  const char *array; // where the reader is, for messages
  size_t element;
} ks_json_input;

// NULL on failure. Either way, ks_json_drop frees all that was parsed.
json_t *ks_json_parse(const ks_buffer *content, ks_error *error);
void ks_json_drop(void);

void ks_json_fault(ks_json_input *in, const char *key, const char *problem);
double ks_json_checked(ks_json_input *in, const char *key, double value, double least);
// The member if it has the type; absent and null count as missing.
json_t *ks_json_member(ks_json_input *in, const json_t *object, const char *key, json_type type,
                       bool required);
double ks_json_figure(ks_json_input *in, const json_t *object, const char *key,
                      bool required); // not negative
int ks_json_whole(ks_json_input *in, const json_t *object, const char *key, int fallback);
// Interned, with the bytes of KEY_hex if it was not valid UTF-8.
const char *ks_json_text(ks_json_input *in, const json_t *object, const char *key, bool required);

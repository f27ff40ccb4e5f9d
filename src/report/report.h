// The layouts that a profile can be written in. Each is one file and one row in formats.def.
#pragma once

#include "base/buffer.h"
#include "base/diagnostics.h"
#include "profile/profile.h"

typedef struct {
  double threshold; // in percent of the run
  size_t rows;      // of a tree; 0 for all
  size_t width;     // 0 for no limit
  bool color, full_names;
  bool is_brief;      // neither rows nor a threshold were asked for
  const char *per;    // the label of a step, or NULL
  const char *table;  // for csv, or NULL
  const char *source; // for html, the folders whose source text it may hold; or NULL
} ks_style;

typedef void ks_layout(ks_buffer *out, const ks_profile *profile, const ks_style *style);

typedef struct {
  const char *name, *summary;
  ks_layout *write;
} ks_format_entry;

extern const ks_format_entry ks_formats[]; // ends with {0}
const ks_format_entry *ks_format_named(const char *name, ks_error *error);

#define KS_FORMAT(identifier, name, summary) ks_layout ks_report_##identifier;
#include "report/formats.def"
#undef KS_FORMAT

// Only how the run ended and its warnings, to go with a layout that has no room for them.
ks_layout ks_report_notices;

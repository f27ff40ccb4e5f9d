#pragma once

typedef enum {
  KS_NO_WARNING,
#define KS_WARNING(id, ...) KS_WARN_##id,
#include "catalog/warnings.def"
#undef KS_WARNING
  KS_WARNING_COUNT
} ks_warning_id;

typedef struct {
  const char *code, *meaning;
  // A report lists the first two in turn, groups the next two by code, and words those about the
  // run where they matter.
  enum { KS_ABOUT_EVENTS, KS_ABOUT_FAULT, KS_ABOUT_METER, KS_ABOUT_STACKS, KS_ABOUT_RUN } topic;
} ks_warning_info;

extern const ks_warning_info ks_warnings[KS_WARNING_COUNT];

// A code that a later release wrote gets the row of KS_NO_WARNING, whose texts are empty.
const ks_warning_info *ks_warning_named(const char *code);

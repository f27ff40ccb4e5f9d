// The names that a verb takes beside its flags, for help, the manual and completion alike.
#pragma once

#include "catalog/help.h"
#include "catalog/options.h"

typedef struct {
  const char *title;
  ks_option_id option; // whose values these are
  unsigned uses;
  bool takes_several; // with commas between
  void (*put)(ks_buffer *out, ks_entry_writer *put_entry);
} ks_vocabulary;

enum {
  KS_TOOL_NAMES,
  KS_FORMAT_NAMES,
  KS_TIMELINE_FORMAT_NAMES,
  KS_STUDY_FORMAT_NAMES,
  KS_DIFF_FORMAT_NAMES,
  KS_BUDGET_FORMAT_NAMES,
  KS_VOCABULARY_COUNT
};
extern const ks_vocabulary ks_vocabularies[KS_VOCABULARY_COUNT];

#include "catalog/warnings.h"

#include <string.h>

const ks_warning_info ks_warnings[KS_WARNING_COUNT] = {
    {"", "", KS_ABOUT_EVENTS},
#define KS_WARNING(id, code, topic, meaning) {code, meaning, topic},
#include "catalog/warnings.def"
};

const ks_warning_info *ks_warning_named(const char *code) {
  for (ks_warning_id id = 0; id < KS_WARNING_COUNT; id++)
    if (strcmp(code, ks_warnings[id].code) == 0) return &ks_warnings[id];
  return &ks_warnings[KS_NO_WARNING];
}

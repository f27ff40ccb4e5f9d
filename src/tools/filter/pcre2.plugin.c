#include "tools/filter/patterns.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdio.h>

static void *compile(const char *text, ks_error *error) {
  const uint32_t flags = PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_UTF | PCRE2_MATCH_INVALID_UTF;
  int code;
  PCRE2_SIZE offset;
  pcre2_code *pattern =
      pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, flags, &code, &offset, NULL);
  if (pattern) return pattern;
  PCRE2_UCHAR message[256];
  pcre2_get_error_message(code, message, sizeof message);
  snprintf(error->text, sizeof error->text, "%s, at character %zu of '%.200s'", message,
           (size_t)offset, text);
  return NULL;
}

// PCRE2's own limit on backtracking ends a hopeless match.
static bool matches(const void *pattern, const char *label) {
  pcre2_match_data *scratch = pcre2_match_data_create(1, NULL);
  bool found = scratch && pcre2_match(pattern, (PCRE2_SPTR)label, PCRE2_ZERO_TERMINATED, 0, 0,
                                      scratch, NULL) >= 0;
  pcre2_match_data_free(scratch);
  return found;
}

KS_EXPORT const ks_pattern_plugin kscope_plugin_pcre2 = {KS_PLUGIN_HEAD(ks_pattern_plugin), compile,
                                                         matches};

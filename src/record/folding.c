#include "record/folding.h"

#include "record/recorder.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

static void replace_numbers(char *text) {
  char *to = text;
  for (const char *from = text; *from; to++) {
    size_t digits = strspn(from, DIGITS);
    *to = *from;
    if (digits) *to = '#';
    from += KS_MAX(digits, 1);
  }
  *to = '\0';
}

const char *ks_label_folded(const char *label) {
  if (!strpbrk(label, DIGITS) || ks_recorder_admits_label(label)) return label;
  char *pattern = strndup(label, KS_MAX_LABEL);
  if (!pattern) return label;
  replace_numbers(pattern);
  const char *kept = ks_recorder_text(pattern);
  free(pattern);
  if (kept) ks_recorder_warn(KS_WARN_LABELS_FOLDED, kept);
  return kept ? kept : label;
}

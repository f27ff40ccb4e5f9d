// Taking texts apart and putting them together.
#pragma once

#include "base/alloc.h"

#include <string.h>

bool ks_starts_with(const char *text, const char *prefix);
bool ks_ends_with(const char *text, const char *suffix);
const char *ks_without_suffix(const char *text, const char *suffix); // interned
size_t ks_order_mark_size(const char *text); // of the one that some editors put first, or 0
// The interned pieces between separators, without surrounding blanks; empty pieces are left out.
ks_strings ks_split(const char *text, const char *separators);
const char *ks_join(const ks_strings *pieces, const char *separator);
const char *ks_shell_word(const char *word); // interned, and quoted if a shell needs that

// Each of the prefixes has a space after it.
static inline bool ks_starts_with_any(const char *text, const char *prefixes) {
  for (const char *end; (end = strchr(prefixes, ' ')); prefixes = end + 1)
    if (strncmp(text, prefixes, (size_t)(end - prefixes)) == 0) return true;
  return false;
}

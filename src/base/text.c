#include "base/text.h"

#include "base/buffer.h"
#include "base/intern.h"

#include <string.h>

bool ks_starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ks_ends_with(const char *text, const char *suffix) {
  size_t length = strlen(text), suffix_length = strlen(suffix);
  return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

const char *ks_without_suffix(const char *text, const char *suffix) {
  return ks_intern_bytes(text, strlen(text) - (ks_ends_with(text, suffix) ? strlen(suffix) : 0));
}

size_t ks_order_mark_size(const char *text) { return ks_starts_with(text, "\xef\xbb\xbf") ? 3 : 0; }

ks_strings ks_split(const char *text, const char *separators) {
  ks_strings pieces = {0};
  while (*text) {
    const char *end = text + strcspn(text, separators), *next = *end ? end + 1 : end;
    while (text < end && strchr(" \t\r", *text)) text++;
    while (text < end && strchr(" \t\r", end[-1])) end--;
    if (text < end) KS_APPEND(pieces, ks_intern_bytes(text, end - text));
    text = next;
  }
  return pieces;
}

const char *ks_join(const ks_strings *pieces, const char *separator) {
  ks_buffer joined = {0};
  KS_EACH (piece, *pieces) ks_printf(&joined, "%s%s", piece > pieces->at ? separator : "", *piece);
  return ks_buffer_intern(&joined);
}

const char *ks_shell_word(const char *word) {
  const char *plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=:,./@%";
  if (*word && !word[strspn(word, plain)]) return ks_intern(word);
  ks_buffer quoted = {0};
  ks_put(&quoted, "'");
  for (; *word; word++) ks_printf(&quoted, *word == '\'' ? "%c\\''" : "%c", *word);
  ks_put(&quoted, "'");
  return ks_buffer_intern(&quoted);
}

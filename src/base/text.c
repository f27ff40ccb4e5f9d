#include "base/text.h"

#include "base/intern.h"

#include <string.h>

bool ks_starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ks_ends_with(const char *text, const char *suffix) {
  size_t length = strlen(text), suffix_length = strlen(suffix);
  return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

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

size_t ks_utf8_decode(const char *text, uint32_t *code) {
  static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  const unsigned char *bytes = (const unsigned char *)text;
  *code = bytes[0];
  if (bytes[0] < 0x80) return 1;
  if (bytes[0] < 0xc0 || bytes[0] > 0xf4) return 0;
  size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
  *code &= 0x7fu >> length;
  for (size_t i = 1; i < length; i++) {
    if ((bytes[i] & 0xc0) != 0x80) return 0;
    *code = *code << 6 | (bytes[i] & 0x3fu);
  }
  bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
  return *code < smallest[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

bool ks_utf8_is_valid(const char *text) {
  uint32_t code;
  for (size_t length; *text; text += length)
    if (!(length = ks_utf8_decode(text, &code))) return false;
  return true;
}

static bool steers_terminal(uint32_t code) {
  bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return code < ' ' || (code >= 0x7f && code < 0xa0) || reorders;
}

void ks_put_printable(ks_buffer *buffer, const char *text) {
  const char *pending = text;
  while (*text) {
    uint32_t code;
    size_t length = ks_utf8_decode(text, &code);
    if (length && !steers_terminal(code)) {
      text += length;
      continue;
    }
    ks_put_bytes(buffer, pending, text - pending);
    ks_printf(buffer, "\\x%02x", (unsigned char)*text);
    pending = ++text;
  }
  ks_put_bytes(buffer, pending, text - pending);
}

const char *ks_printable(const char *text) {
  ks_buffer buffer = {0};
  ks_put_printable(&buffer, text);
  return ks_buffer_intern(&buffer);
}

void ks_put_escaped(ks_buffer *buffer, const char *text, const char *reserved) {
  while (*text) {
    size_t length = strcspn(text, reserved);
    ks_put_bytes(buffer, text, length);
    text += length;
    if (*text) ks_printf(buffer, "\\x%02x", (unsigned char)*text++);
  }
}

// Steps over one character. wcwidth would depend on the program's locale.
static size_t next_width(const char **text) {
  static const uint32_t wide[][2] = {{0x1100, 0x115f}, {0x2e80, 0xa4cf},   {0xac00, 0xd7a3},
                                     {0xf900, 0xfaff}, {0xfe30, 0xfe6f},   {0xff00, 0xff60},
                                     {0xffe0, 0xffe6}, {0x1f300, 0x1faff}, {0x20000, 0x3fffd}};
  uint32_t code;
  size_t length = ks_utf8_decode(*text, &code);
  *text += length ? length : 1;
  if (code < 0x300) return 1;
  for (size_t i = 0; i < KS_COUNT(wide); i++)
    if (code >= wide[i][0] && code <= wide[i][1]) return 2;
  return code <= 0x36f ? 0 : 1;
}

size_t ks_text_width(const char *text) {
  size_t width = 0;
  while (*text) width += next_width(&text);
  return width;
}

const char *ks_text_elided(const char *text, size_t width) {
  size_t left = ks_text_width(text);
  if (left <= width) return ks_intern(text);
  size_t kept = width > 3 ? width - 3 : 0, head_width = 0;
  const char *head_end = text, *tail = text;
  while ((head_width += next_width(&tail)) <= kept - kept / 2) head_end = tail;
  for (tail = text; left > kept / 2;) left -= next_width(&tail);
  return ks_format("%.*s...%s", (int)(head_end - text), text, tail);
}

static int folded(char letter) {
  if (letter >= 'A' && letter <= 'Z') return letter - 'A' + 'a';
  return letter == '_' ? '-' : letter;
}

bool ks_same_name(const char *a, const char *b) {
  for (; *a && folded(*a) == folded(*b); a++) b++;
  return !*a && !*b;
}

int ks_name_index(const char *name, const ks_strings *names) {
  KS_EACH (candidate, *names)
    if (ks_same_name(name, *candidate)) return (int)(candidate - names->at);
  return -1;
}

static size_t edit_distance(const char *typed, const char *name) {
  enum { LONGEST = 63 };
  size_t row[LONGEST + 1], length = strnlen(name, LONGEST);
  for (size_t j = 0; j <= length; j++) row[j] = j;
  for (size_t i = 0; i < LONGEST && typed[i]; i++) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= length; j++) {
      size_t replaced = diagonal + (folded(typed[i]) != folded(name[j - 1]));
      diagonal = row[j];
      row[j] = KS_MIN(replaced, KS_MIN(row[j], row[j - 1]) + 1);
    }
  }
  return row[length];
}

const char *ks_unknown_name(const char *what, const char *name, const ks_strings *names) {
  const char *nearest = "";
  size_t least = SIZE_MAX;
  KS_EACH (candidate, *names) {
    size_t distance = edit_distance(name, *candidate);
    if (distance >= least) continue;
    least = distance;
    nearest = *candidate;
  }
  return ks_format("unknown %s '%s'; did you mean '%s'?", what, name, nearest);
}

void ks_put_markup_text(ks_buffer *buffer, const char *text) {
  for (text = ks_printable(text); *text;) {
    uint32_t code;
    size_t length = ks_utf8_decode(text, &code);
    if (code == 0xfffe || code == 0xffff) // valid UTF-8, but no XML reader takes them
      ks_put(buffer, "&#xfffd;");
    else if (strchr("<>&\"'", *text))
      ks_printf(buffer, "&#%d;", *text);
    else
      ks_put_bytes(buffer, text, length);
    text += length;
  }
}

bool ks_list_has(const char *list, const char *name) {
  ks_strings names = ks_split(list, ", ");
  bool has = ks_name_index(name, &names) >= 0;
  free(names.at);
  return has;
}

bool ks_means_yes(const char *value) {
  return strtol(value, NULL, 10) != 0 || ks_same_name(value, "true") || ks_same_name(value, "on") ||
         ks_same_name(value, "yes");
}

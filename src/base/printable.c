#include "base/printable.h"

#include "base/intern.h"

#include <string.h>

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

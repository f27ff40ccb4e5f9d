// Users' text as it is shown: it cannot steer a terminal, and takes a known number of columns.
#pragma once

#include "base/buffer.h"

// The length of the UTF-8 character at text, or 0 if the bytes there are not valid UTF-8.
size_t ks_utf8_decode(const char *text, uint32_t *code);
bool ks_utf8_is_valid(const char *text);

// Adds text with control characters and invalid bytes spelled as \xNN.
void ks_put_printable(ks_buffer *buffer, const char *text);
const char *ks_printable(const char *text);
// Adds printable text with these characters, which a format reserves, spelled as \xNN too.
void ks_put_escaped(ks_buffer *buffer, const char *text, const char *reserved);
// Adds printable text as XML and HTML take it, in an element or a quoted attribute.
void ks_put_markup_text(ks_buffer *buffer, const char *text);

// Terminal columns that printable text takes.
size_t ks_text_width(const char *text);
// Printable text in at most `width` columns, with "..." in place of its middle.
const char *ks_text_elided(const char *text, size_t width);

static inline const char *ks_label_or_placeholder(const char *label) {
  return *label ? label : "(empty label)";
}

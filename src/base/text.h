// Users' text: decoding it, showing it safely, and forgiving typos in names.
#pragma once

#include "base/alloc.h"
#include "base/buffer.h"

bool ks_starts_with(const char *text, const char *prefix);
bool ks_ends_with(const char *text, const char *suffix);
// The interned pieces between separators, without surrounding blanks; empty pieces are left out.
ks_strings ks_split(const char *text, const char *separators);
const char *ks_join(const ks_strings *pieces, const char *separator);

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

// Names ignore case and treat '-' and '_' alike.
bool ks_same_name(const char *a, const char *b);
bool ks_list_has(const char *list, const char *name); // with commas or blanks between
bool ks_means_yes(const char *value);
// The index of `name` among `names`, or -1.
int ks_name_index(const char *name, const ks_strings *names);
// "unknown WHAT 'name'; did you mean 'nearest'?"
const char *ks_unknown_name(const char *what, const char *name, const ks_strings *names);

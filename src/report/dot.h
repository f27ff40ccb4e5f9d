#pragma once
#include "base/buffer.h"

// Adds printable text inside Graphviz's quotes, where it reads backslash escapes and HTML entities.
void ks_put_dot_text(ks_buffer *out, const char *text);

#pragma once

#include "base/buffer.h"

// A quoted field that is valid UTF-8 on one line, and that no spreadsheet takes for a formula.
void ks_put_csv_text(ks_buffer *out, const char *text);

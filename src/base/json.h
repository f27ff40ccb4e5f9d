// Writing JSON values. The library links no JSON package, and writing needs little.
#pragma once

#include "base/buffer.h"

// Invalid UTF-8 becomes U+FFFD.
void ks_json_string(ks_buffer *out, const char *text);
// Whole numbers are exact, others have 10 digits, and what is not finite becomes 0.
void ks_json_number(ks_buffer *out, double value);

// A member of an object; the comma before it is added when due.
void ks_json_key(ks_buffer *out, const char *key);
void ks_json_number_member(ks_buffer *out, const char *key, double value);
void ks_json_flag_member(ks_buffer *out, const char *key, bool value);
// Text that is not valid UTF-8 is repeated losslessly, in hexadecimal, under KEY_hex.
void ks_json_text_member(ks_buffer *out, const char *key, const char *text);
// Starts an element of an array, on its own line if `indent` is not NULL.
void ks_json_element(ks_buffer *out, const char *indent);

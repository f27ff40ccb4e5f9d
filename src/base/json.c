#include "base/json.h"

#include "base/intern.h"
#include "base/printable.h"

#include <math.h>

void ks_json_string(ks_buffer *out, const char *text) {
  ks_put(out, "\"");
  const char *pending = text;
  while (*text) {
    uint32_t code = (unsigned char)*text;
    size_t length = code < 0x80 ? 1 : ks_utf8_decode(text, &code);
    if (length && code >= ' ' && code != '"' && code != '\\' && code != 0x7f) {
      text += length;
      continue;
    }
    ks_put_bytes(out, pending, text - pending);
    if (length && (code == '"' || code == '\\'))
      ks_printf(out, "\\%c", (char)code);
    else if (length)
      ks_printf(out, "\\u%04x", code);
    else
      ks_put(out, "\uFFFD");
    pending = ++text;
  }
  ks_put_bytes(out, pending, text - pending);
  ks_put(out, "\"");
}

void ks_json_number(ks_buffer *out, double value) {
  if (!isfinite(value)) value = 0;
  if (fabs(value) >= 9e18 || value != floor(value)) {
    ks_printf(out, "%.10g", value);
    return;
  }
  if (value < 0) ks_put(out, "-");
  ks_put_decimal(out, (uint64_t)fabs(value), 0);
}

static char last_byte(const ks_buffer *out) { return out->size ? out->bytes[out->size - 1] : ' '; }

void ks_json_key(ks_buffer *out, const char *key) {
  if (last_byte(out) != '{' && last_byte(out) != ' ') ks_put(out, ", ");
  ks_json_string(out, key);
  ks_put(out, ": ");
}

void ks_json_number_member(ks_buffer *out, const char *key, double value) {
  ks_json_key(out, key);
  ks_json_number(out, value);
}

void ks_json_flag_member(ks_buffer *out, const char *key, bool value) {
  ks_json_key(out, key);
  ks_put(out, value ? "true" : "false");
}

void ks_json_text_member(ks_buffer *out, const char *key, const char *text) {
  ks_json_key(out, key);
  ks_json_string(out, text);
  if (ks_utf8_is_valid(text)) return;
  ks_json_key(out, ks_format("%s_hex", key));
  ks_put(out, "\"");
  for (; *text; text++) ks_printf(out, "%02x", (unsigned char)*text);
  ks_put(out, "\"");
}

void ks_json_element(ks_buffer *out, const char *indent) {
  if (last_byte(out) != '[') ks_put(out, ",");
  if (indent) ks_printf(out, "\n%s", indent);
}

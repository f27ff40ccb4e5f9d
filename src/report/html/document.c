// The page round the JSON, and the few JSON forms that base/json.h lacks.
#include "report/html/data.h"

#include "base/json.h"
#include "base/printable.h"

#include <string.h>

void ks_html_open(ks_buffer *out, const char *key, const char *bracket) {
  ks_json_key(out, key);
  ks_put(out, bracket);
}

void ks_html_open_item(ks_buffer *out) {
  ks_json_element(out, NULL);
  ks_put(out, "{");
}

void ks_html_text(ks_buffer *out, const char *key, const char *text) {
  ks_json_key(out, key);
  ks_json_string(out, ks_printable(text));
}

void ks_html_put_document(ks_buffer *out, ks_buffer *json) {
  ks_put(out, (const char *)ks_html_head);
  // Without a '<', no label can end the script element or open a comment in it.
  const char *rest = ks_buffer_text(json);
  for (const char *bracket; (bracket = strchr(rest, '<')); rest = bracket + 1) {
    ks_put_bytes(out, rest, (size_t)(bracket - rest));
    ks_put(out, "\\u003c");
  }
  ks_put(out, rest);
  ks_put(out, (const char *)ks_html_tail);
  ks_buffer_free(json);
}

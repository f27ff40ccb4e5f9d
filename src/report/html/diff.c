// The page of two runs compared.
#include "report/html/html.h"

#include "base/json.h"
#include "report/html/data.h"

static void put_side(ks_buffer *out, const char *key, const ks_side *side) {
  ks_html_open(out, key, "{");
  if (side->name) ks_html_text(out, "name", side->name);
  if (side->kind) ks_html_text(out, "kind", side->kind);
  ks_json_number_member(out, "cost", side->cost);
  ks_json_number_member(out, "self", side->self);
  ks_json_number_member(out, "calls", side->calls);
  ks_put(out, "}");
}

static void put_change(ks_buffer *out, const ks_change *change) {
  put_side(out, "before", &change->before);
  put_side(out, "after", &change->after);
  ks_html_text(out, "verdict", ks_verdict_name(change->verdict));
  if (change->is_loose) ks_json_number_member(out, "loose", 1);
  ks_put(out, "}");
}

static void put_run(ks_buffer *out, const ks_diff *diff, bool is_after, const ks_style *style) {
  ks_page page = ks_page_open(out, is_after ? diff->after : diff->before, style);
  ks_html_open(out, is_after ? "after" : "before", "{");
  ks_html_put_run(&page);
  ks_html_open(out, "changeOf", "[");
  KS_EACH (node, page.profile->nodes) {
    const ks_change *change = ks_change_of(diff, node, is_after);
    ks_json_element(out, NULL);
    ks_json_number(out, change ? (double)(change - diff->changes.at) : -1);
  }
  ks_put(out, "]}");
  ks_page_close(&page);
}

void ks_report_diff_html(ks_buffer *out, const ks_diff *diff, const ks_style *style) {
  ks_buffer json = {0};
  ks_put(&json, "{");
  put_run(&json, diff, false, style);
  put_run(&json, diff, true, style);
  ks_html_open(&json, "whole", "{");
  put_change(&json, &diff->whole);
  ks_html_open(&json, "changes", "[");
  KS_EACH (change, diff->changes) {
    ks_html_open_item(&json);
    put_change(&json, change);
  }
  ks_put(&json, "]");
  ks_html_open(&json, "memory", "[");
  KS_EACH (change, diff->memory) {
    ks_html_open_item(&json);
    ks_html_text(&json, "name", change->space);
    ks_json_number_member(&json, "before", change->before);
    ks_json_number_member(&json, "after", change->after);
    ks_put(&json, "}");
  }
  ks_put(&json, "]}");
  ks_html_put_document(out, &json);
}

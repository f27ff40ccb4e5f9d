// The page of two sets of runs compared.
#include "report/html/html.h"

#include "base/json.h"
#include "report/diff.h"
#include "report/gpu.h"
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
  if (change->ratio.value > 0) {
    ks_html_open(out, "ratio", "{");
    ks_json_number_member(out, "value", change->ratio.value);
    ks_json_number_member(out, "low", change->ratio.low);
    ks_json_number_member(out, "high", change->ratio.high);
    ks_put(out, "}");
  }
  if (change->runs_to_decide) ks_json_number_member(out, "runsToDecide", change->runs_to_decide);
  if (change->is_loose) ks_json_number_member(out, "loose", 1);
  if (change->part) ks_html_text(out, "part", change->part->field.key);
  ks_put(out, "}");
}

static void put_changes(ks_buffer *out, const char *key, const ks_changes *changes) {
  ks_html_open(out, key, "[");
  KS_EACH (change, *changes) {
    ks_html_open_item(out);
    put_change(out, change);
  }
  ks_put(out, "]");
}

// Without a threshold, the minor rows of one part would bury the next part.
static void put_account(ks_buffer *out, const ks_diff *diff, const ks_style *style) {
  double least = style->threshold / 100 * KS_MIN(diff->whole.before.cost, diff->whole.after.cost);
  ks_changes shown = {0};
  KS_EACH (change, diff->account)
    if (ks_is_account_part(change) || KS_MAX(change->before.cost, change->after.cost) >= least)
      KS_APPEND(shown, *change);
  put_changes(out, "account", &shown);
  free(shown.at);
}

static void put_repeats(ks_buffer *out, const ks_diff *diff, bool is_after) {
  const ks_compared_runs *runs = &diff->runs;
  ks_html_open(out, "repeats", "[");
  for (size_t i = is_after ? runs->count_before : 0;
       i < (is_after ? runs->count : runs->count_before); i++) {
    ks_account account = ks_account_of(&runs->at[i]);
    ks_html_open_item(out);
    ks_html_text(out, "name", runs->at[i].run_id);
    ks_json_number_member(out, "elapsed", account.elapsed);
    ks_json_number_member(out, "descheduled", account.descheduled);
    ks_json_number_member(out, "isMedian", &runs->at[i] == (is_after ? diff->after : diff->before));
    ks_put(out, "}");
  }
  ks_put(out, "]");
}

static void put_run(ks_buffer *out, const ks_diff *diff, bool is_after, const ks_style *style) {
  ks_page page = ks_page_open(out, is_after ? diff->after : diff->before, style);
  ks_html_open(out, is_after ? "after" : "before", "{");
  ks_html_put_run(&page);
  put_repeats(out, diff, is_after);
  ks_html_open(out, "changeOf", "[");
  KS_EACH (node, page.profile->nodes) {
    const ks_change *change = ks_change_of(diff, node, is_after);
    ks_json_element(out, NULL);
    ks_json_number(out, change ? (double)(change - diff->changes.at) : -1);
  }
  ks_put(out, "]}");
  ks_page_close(&page);
}

static void put_words(ks_buffer *out, const ks_diff *diff, const ks_style *style) {
  static const struct {
    const char *key;
    void (*put)(ks_page *page, const ks_diff *diff);
  } parts[] = {{"conclusion", ks_put_diff_conclusion},
               {"setup", ks_put_diff_setup},
               {"gpu", ks_put_gpu_changes}};
  const ks_style every_row = {.full_names = style->full_names};
  ks_page page = ks_page_open(out, diff->after, &every_row);
  page.typesetter = &ks_html_typesetter;
  for (size_t i = 0; i < KS_COUNT(parts); i++) {
    ks_html_open(out, parts[i].key, "[");
    parts[i].put(&page, diff);
    ks_put(out, "]");
  }
  ks_page_close(&page);
}

static void put_peak(ks_buffer *out, const ks_memory_change *change) {
  ks_html_open_item(out);
  ks_html_text(out, "name", change->space);
  ks_json_number_member(out, "before", change->before);
  ks_json_number_member(out, "after", change->after);
  ks_put(out, "}");
}

void ks_report_diff_html(ks_buffer *out, const ks_diff *diff, const ks_style *style) {
  ks_buffer json = {0};
  ks_put(&json, "{");
  put_run(&json, diff, false, style);
  put_run(&json, diff, true, style);
  ks_html_open(&json, "whole", "{");
  put_change(&json, &diff->whole);
  put_account(&json, diff, style);
  put_changes(&json, "changes", &diff->changes);
  put_words(&json, diff, style);
  ks_html_open(&json, "memory", "[");
  KS_EACH (change, diff->memory) put_peak(&json, change);
  if (diff->process.before > 0 && diff->process.after > 0) put_peak(&json, &diff->process);
  ks_put(&json, "]}");
  ks_html_put_document(out, &json);
}

// A diff for scripts, with every row. Times are seconds of the mean rank.
#include "report/diff.h"

#include "base/json.h"
#include "report/csv.h"

static void put_side(ks_buffer *out, const char *key, const ks_side *side) {
  ks_json_key(out, key);
  ks_put(out, side->name ? "{" : "null");
  if (!side->name) return;
  ks_json_text_member(out, "name", side->name);
  ks_json_number_member(out, "time", side->cost);
  ks_json_number_member(out, "self", side->self);
  ks_json_number_member(out, "calls", side->calls);
  ks_put(out, "}");
}

static bool fails_gate(const ks_diff *diff, const ks_change *change) {
  return diff->is_gate && !change->part && ks_is_over_limit(diff, change);
}

static void put_change(ks_buffer *out, const ks_diff *diff, const ks_change *change) {
  ks_put(out, "{");
  ks_json_text_member(out, "name", ks_named_side(change)->name);
  ks_json_text_member(out, "kind", ks_named_side(change)->kind);
  if (change->part) ks_json_text_member(out, "part", change->part->field.key);
  put_side(out, "before", &change->before);
  put_side(out, "after", &change->after);
  if (change->ratio.value > 0) {
    ks_json_number_member(out, "ratio", change->ratio.value);
    ks_json_number_member(out, "low", change->ratio.low);
    ks_json_number_member(out, "high", change->ratio.high);
  }
  ks_json_text_member(out, "verdict", ks_verdict_name(change->verdict));
  if (change->runs_to_decide) ks_json_number_member(out, "runs_to_decide", change->runs_to_decide);
  if (change->is_loose) ks_json_flag_member(out, "loose", true);
  if (fails_gate(diff, change)) ks_json_flag_member(out, "over_limit", true);
  ks_put(out, "}");
}

static void open_list(ks_buffer *out, const char *key) {
  ks_json_key(out, key);
  ks_put(out, "[");
}

static void put_changes(ks_buffer *out, const char *key, const ks_diff *diff,
                        const ks_changes *changes) {
  open_list(out, key);
  KS_EACH (change, *changes) {
    ks_json_element(out, " ");
    put_change(out, diff, change);
  }
  ks_put(out, "]");
}

static void put_setup(ks_buffer *out, const ks_diff *diff) {
  open_list(out, "setup");
  KS_EACH (fact, diff->setup) {
    ks_json_element(out, " ");
    ks_put(out, "{");
    ks_json_text_member(out, "name", fact->key);
    ks_json_text_member(out, "before", fact->before);
    ks_json_text_member(out, "after", fact->after);
    ks_put(out, "}");
  }
  ks_put(out, "]");
}

static void put_memory(ks_buffer *out, const ks_diff *diff) {
  open_list(out, "memory");
  KS_EACH (peak, diff->memory) {
    ks_json_element(out, " ");
    ks_put(out, "{");
    ks_json_text_member(out, "space", peak->space);
    ks_json_number_member(out, "before", peak->before);
    ks_json_number_member(out, "after", peak->after);
    ks_put(out, "}");
  }
  ks_put(out, "]");
}

static void put_gate(ks_buffer *out, const ks_diff *diff) {
  ks_strings breaches = ks_breaches_of(diff);
  ks_json_number_member(out, "limit", diff->limit);
  open_list(out, "breaches");
  KS_EACH (breach, breaches) {
    ks_json_element(out, " ");
    ks_json_string(out, *breach);
  }
  ks_put(out, "]");
  free(breaches.at);
}

void ks_report_diff_json(ks_buffer *out, const ks_diff *diff, const ks_style *style) {
  ks_put(out, "{");
  ks_json_text_member(out, "format", "kscope-diff");
  ks_json_number_member(out, "version", 1);
  ks_json_number_member(out, "runs_before", (double)diff->runs.count_before);
  ks_json_number_member(out, "runs_after", (double)(diff->runs.count - diff->runs.count_before));
  ks_json_flag_member(out, "undecided", ks_doubt_of(diff));
  if (diff->is_gate) put_gate(out, diff);
  put_setup(out, diff);
  ks_json_key(out, "run");
  put_change(out, diff, &diff->whole);
  put_changes(out, "account", diff, &diff->account);
  put_changes(out, "labels", diff, &diff->changes);
  put_memory(out, diff);
  ks_put(out, "}\n");
}

static void put_cell(ks_buffer *out, double value, bool is_known) {
  ks_put(out, ",");
  if (is_known) ks_json_number(out, value);
}

static void put_row(ks_buffer *out, const ks_diff *diff, const char *table,
                    const ks_change *change) {
  const ks_side *before = &change->before, *after = &change->after;
  ks_printf(out, "%s,%s,", table, change->part ? change->part->field.key : "");
  ks_put_csv_text(out, ks_named_side(change)->kind);
  ks_put(out, ",");
  ks_put_csv_text(out, ks_named_side(change)->name);
  put_cell(out, before->cost, before->name);
  put_cell(out, after->cost, after->name);
  put_cell(out, change->ratio.value, change->ratio.value > 0);
  put_cell(out, change->ratio.low, change->ratio.value > 0);
  put_cell(out, change->ratio.high, change->ratio.value > 0);
  ks_printf(out, ",%s", ks_verdict_name(change->verdict));
  put_cell(out, change->runs_to_decide, change->runs_to_decide);
  put_cell(out, fails_gate(diff, change), true);
  put_cell(out, before->calls, before->name);
  put_cell(out, after->calls, after->name);
  ks_printf(out, ",mean,%d,%d\n", diff->before->ranks.count, diff->after->ranks.count);
}

void ks_report_diff_csv(ks_buffer *out, const ks_diff *diff, const ks_style *style) {
  ks_put(out, "table,part,kind,name,before,after,ratio,low,high,verdict,runs_to_decide,over_limit,"
              "calls_before,calls_after,over_ranks,ranks_before,ranks_after\n");
  put_row(out, diff, "run", &diff->whole);
  KS_EACH (change, diff->account) put_row(out, diff, "account", change);
  KS_EACH (change, diff->changes) put_row(out, diff, "labels", change);
}

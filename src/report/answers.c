// The analysis as JSON, for scripts. Seconds are those of the mean rank's main thread.
#include "report/report.h"

#include "analysis/account.h"
#include "analysis/changes.h"
#include "analysis/costliest.h"
#include "analysis/efficiency.h"
#include "analysis/findings.h"
#include "base/json.h"
#include "report/gpu.h"

#include <math.h>

enum { MOST_ITEMS = 50, MOST_LINES = 10 };

static void open_array(ks_buffer *out, const char *key) { ks_printf(out, ",\n \"%s\": [", key); }

static void open_item(ks_buffer *out, const char *indent) {
  ks_json_element(out, indent);
  ks_put(out, "{");
}

static void put_line(ks_buffer *out, const char *key, ks_source_line line) {
  ks_json_text_member(out, key, line.function);
  ks_json_text_member(out, "file", line.file);
  ks_json_number_member(out, "line", line.line);
}

static void put_site(ks_buffer *out, ks_source_line site) {
  ks_json_key(out, "sites");
  ks_put(out, site.function ? "[{" : "[");
  if (site.function) put_line(out, "function", site);
  ks_put(out, site.function ? "}]" : "]");
}

static void put_account(ks_buffer *out, const ks_profile *profile) {
  ks_account account = ks_account_of(profile);
  ks_put(out, "{\"account\": {");
  ks_json_number_member(out, "elapsed", account.elapsed);
  for (const ks_account_part *part = ks_account_parts; part->title; part++)
    ks_json_number_member(out, part->field.key, ks_field_of(&account, &part->field));
  ks_put(out, "}");
  ks_json_number_member(out, "startup", profile->run.startup);
  ks_json_number_member(out, "shutdown", profile->run.shutdown);
}

static void put_spots(ks_buffer *out, const char *key, ks_hot_spots spots) {
  open_array(out, key);
  for (size_t i = 0; i < KS_MIN(spots.count, MOST_ITEMS); i++) {
    open_item(out, "  ");
    put_line(out, "name", spots.at[i].line);
    ks_json_number_member(out, "seconds", spots.at[i].seconds);
    if (spots.at[i].callee) ks_json_text_member(out, "calls", spots.at[i].callee);
    ks_put(out, "}");
  }
  ks_put(out, "]");
  free(spots.at);
}

// In host code, kernels and copies alike, and whether running or blocked.
static ks_hot_spots all_functions(const ks_profile *profile) {
  ks_spot_tally tally = {.profile = profile};
  ks_part *parts = ks_profile_parts(profile);
  KS_EACH_ROW (sample, profile, samples) {
    ks_part part = sample->node == KS_NO_NODE ? KS_PART_HOST : parts[sample->node];
    bool is_busy =
        part != KS_PART_MPI && part != KS_PART_FENCES && ks_sample_is(sample, KS_RUNNING);
    if (ks_is_main_sample(sample) &&
        (is_busy || (part == KS_PART_HOST && ks_sample_is(sample, KS_BLOCKED))))
      ks_spot_add(&tally, sample->stack, sample->seconds / profile->ranks.count);
  }
  free(parts);
  return ks_spots_of(&tally);
}

static void put_shares(ks_buffer *out, const char *key, ks_hot_spots spots) {
  ks_json_key(out, key);
  ks_put(out, "[");
  for (size_t i = 0; i < KS_MIN(spots.count, MOST_LINES); i++) {
    open_item(out, NULL);
    put_line(out, "function", spots.at[i].line);
    ks_json_number_member(out, "share", spots.at[i].seconds);
    ks_put(out, "}");
  }
  ks_put(out, "]");
  free(spots.at);
}

static void put_labels(ks_buffer *out, ks_names *names) {
  ks_costliest all = ks_costliest_of(names->profile);
  size_t count = 0;
  open_array(out, "labels");
  KS_EACH (label, all) {
    if (!label->node || count++ >= MOST_ITEMS) continue;
    open_item(out, "  ");
    ks_json_text_member(out, "name", ks_name_of(names, label->node));
    ks_json_text_member(out, "kind", label->node->kind_name);
    ks_json_number_member(out, "seconds", label->seconds);
    ks_json_number_member(out, "calls", label->calls);
    put_shares(out, "sites", ks_call_sites_of(names->profile, label->node));
    put_shares(out, "hot_lines", ks_hot_lines_of(names->profile, label->node));
    ks_put(out, "}");
  }
  ks_put(out, "]");
  free(all.at);
}

static void put_changes(ks_buffer *out, ks_names *names) {
  ks_changes_over_time changes = ks_changes_of(names);
  open_array(out, "changes");
  KS_EACH (change, changes) {
    open_item(out, "  ");
    ks_json_text_member(out, "code", change->code);
    ks_json_number_member(out, "seconds", change->seconds);
    ks_json_text_member(out, "text", change->text);
    put_site(out, change->site);
    ks_put(out, "}");
  }
  ks_put(out, "]");
  free(changes.at);
}

static void put_ranks(ks_buffer *out, const char *text) {
  enum { MOST_RANKS = 1000 };
  ks_ranks ranks = {0};
  int count = 0;
  if (text) ks_ranks_parse(&ranks, text);
  ks_json_key(out, "ranks");
  ks_put(out, "[");
  KS_EACH (span, ranks.spans)
    for (int rank = span->first; rank <= span->last && count++ < MOST_RANKS; rank++) {
      ks_json_element(out, NULL);
      ks_json_number(out, rank);
    }
  ks_put(out, "]");
  free(ranks.spans.at);
}

static void put_efficiencies(ks_buffer *out, ks_names *names) {
  ks_efficiencies all = ks_efficiencies_of(names->profile);
  open_array(out, "efficiencies");
  KS_EACH (one, all) {
    open_item(out, "  ");
    if (one->region)
      ks_json_text_member(out, "region",
                          ks_path_of(names, ks_index_of(names->profile, one->region), " > "));
    ks_json_number_member(out, "parallel", one->parallel);
    ks_json_number_member(out, "load_balance", one->load_balance);
    ks_json_number_member(out, "communication", one->communication);
    if (!isnan(one->threads)) ks_json_number_member(out, "threads", one->threads);
    if (!isnan(one->gpu)) ks_json_number_member(out, "gpu", one->gpu);
    ks_put(out, "}");
  }
  ks_put(out, "]");
  free(all.at);
}

static void put_findings(ks_buffer *out, ks_names *names) {
  ks_findings findings = ks_findings_of(names);
  open_array(out, "findings");
  KS_EACH (found, findings) {
    open_item(out, "  ");
    ks_json_text_member(out, "code", found->code);
    ks_json_number_member(out, "seconds", found->seconds);
    ks_json_number_member(out, "gain", found->gain);
    ks_json_flag_member(out, "gain_is_upper_bound", found->is_upper_bound);
    if (found->bytes > 0) ks_json_number_member(out, "bytes", found->bytes);
    ks_json_text_member(out, "title", found->title);
    ks_json_text_member(out, "evidence", found->evidence);
    ks_json_text_member(out, "cure", found->cure);
    put_ranks(out, found->ranks);
    put_site(out, found->site);
    ks_put(out, "}");
  }
  ks_put(out, "]");
  free(findings.at);
}

void ks_report_answers(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_names names = ks_names_of(profile, style->full_names);
  put_account(out, profile);
  put_spots(out, "functions", all_functions(profile));
  put_spots(out, "host_functions", ks_host_functions(profile, false));
  put_spots(out, "blocked_functions", ks_host_functions(profile, true));
  put_labels(out, &names);
  put_efficiencies(out, &names);
  put_changes(out, &names);
  ks_put_gpu_answers(out, &names);
  put_findings(out, &names);
  ks_put(out, "}\n");
  ks_names_free(&names);
}

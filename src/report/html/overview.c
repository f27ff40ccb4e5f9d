// What the page opens on: the accounts, the findings, the changes over time and the costliest
// things.
#include "report/html/data.h"

#include "analysis/changes.h"
#include "analysis/cost.h"
#include "analysis/costliest.h"
#include "analysis/findings.h"
#include "analysis/gpu_account.h"
#include "base/json.h"
#include "report/parts.h"

// Cheaper things are listed only if they have windows, since they may lead in a part of the run.
enum { COSTLIEST = 50 };

static void put_site(ks_buffer *out, const char *key, ks_source_line site) {
  if (!site.function) return;
  ks_html_open(out, key, "{");
  ks_html_text(out, "name", site.function);
  ks_html_text(out, "file", site.file);
  ks_json_number_member(out, "line", site.line);
  ks_put(out, "}");
}

static void put_part(ks_buffer *out, const char *key, const char *title, double seconds) {
  ks_html_open_item(out);
  ks_html_text(out, "key", key);
  ks_html_text(out, "name", title);
  ks_json_number_member(out, "seconds", seconds);
  ks_put(out, "}");
}

static void put_accounts(ks_buffer *out, const ks_profile *profile) {
  ks_account account = ks_account_of(profile);
  ks_html_open(out, "account", "[");
  for (const ks_account_part *part = ks_account_parts; part->title; part++)
    put_part(out, part->field.key, part->title, ks_field_of(&account, &part->field));
  ks_put(out, "]");
  ks_json_number_member(out, "wasSampled", ks_was_sampled(profile));
  ks_json_number_member(out, "startup", profile->run.startup);
  ks_json_number_member(out, "shutdown", profile->run.shutdown);
  ks_html_open(out, "gpuAccount", "[");
  if (ks_has_gpu_account(profile)) {
    ks_gpu_account gpu = ks_gpu_account_of(profile);
    put_part(out, "gpu", "kernels", gpu.kernels);
    put_part(out, "copies", "copies", gpu.copies);
    put_part(out, "idle", "idle", gpu.idle);
  }
  ks_put(out, "]");
}

static void put_findings(ks_page *page) {
  ks_buffer *out = page->out;
  ks_findings findings = ks_findings_of(&page->names);
  ks_html_open(out, "findings", "[");
  KS_EACH (finding, findings) {
    ks_html_open_item(out);
    ks_html_text(out, "code", finding->code);
    ks_html_text(out, "title", finding->title);
    ks_html_text(out, "evidence", finding->evidence);
    ks_html_text(out, "cure", finding->cure);
    ks_html_text(out, "ranks", finding->ranks ? finding->ranks : "");
    ks_json_number_member(out, "seconds", finding->seconds);
    ks_html_text(out, "gain", ks_gain_text(finding));
    ks_json_number_member(out, "isFact", finding->is_fact);
    ks_json_number_member(out, "bytes", finding->bytes);
    ks_json_number_member(out, "share", finding->share);
    ks_json_number_member(out, "node", ks_html_node(finding->node));
    put_site(out, "site", finding->site);
    ks_put(out, "}");
  }
  ks_put(out, "]");
  free(findings.at);
}

static void put_changes(ks_page *page) {
  ks_changes_over_time changes = ks_changes_of(&page->names);
  ks_html_open(page->out, "trends", "[");
  KS_EACH (change, changes) {
    ks_html_open_item(page->out);
    ks_html_text(page->out, "text", change->text);
    put_site(page->out, "site", change->site);
    ks_put(page->out, "}");
  }
  ks_put(page->out, "]");
  free(changes.at);
}

// The windows of labels and of functions.
typedef struct {
  KS_ARRAY(ks_by_window) all;
  ks_map places;
} windows_by_name;

static void add_windows(windows_by_name *known, ks_key key, const ks_by_window *more) {
  size_t *place = ks_map_at(&known->places, key);
  KS_APPEND_ONCE(known->all, place, (ks_by_window){0});
  ks_by_window_add(&known->all.at[*place - 1], more, 1);
}

static ks_key label_key(const ks_node *node) { return (ks_key){node->name, node->kind_name, 0}; }

static windows_by_name windows_of(const ks_profile *profile) {
  windows_by_name known = {0};
  ks_histories nodes = ks_node_histories(profile), stacks = ks_stack_histories(profile);
  ks_part *parts = ks_profile_parts(profile);
  KS_EACH (history, nodes.all) {
    const ks_node *node = &profile->nodes.at[history->key];
    if (node->parent == KS_NO_NODE || parts[node->parent] == KS_PART_HOST || node->kind == KS_MPI)
      add_windows(&known, label_key(node),
                  ks_costs_device_time(node) ? &history->device : &history->host);
  }
  KS_EACH (history, stacks.all)
    add_windows(&known, (ks_key){.first = ks_line_of_stack(profile, history->key).function},
                &history->host);
  free(parts);
  ks_histories_free(&nodes);
  ks_histories_free(&stacks);
  return known;
}

static void put_label(ks_page *page, const ks_costly *label) {
  ks_hot_spots sites = ks_call_sites_of(page->profile, label->node);
  ks_json_number_member(page->out, "node", ks_index_of(page->profile, label->node));
  ks_html_text(page->out, "part", ks_html_part_keys[ks_kinds[label->node->kind].part]);
  ks_json_number_member(page->out, "calls", label->calls);
  ks_json_number_member(page->out, "isOnGpu", ks_costs_device_time(label->node));
  if (sites.count) put_site(page->out, "site", sites.at[0].line);
  free(sites.at);
}

static void put_function(ks_buffer *out, const ks_costly *one) {
  ks_json_number_member(out, "node", -1);
  ks_html_text(out, "part", one->is_blocked ? "blocked" : "host");
  if (one->function.callee) ks_html_text(out, "callee", one->function.callee);
  put_site(out, "site", one->function.line);
}

// Windows do not tell whether a function ran or was blocked, so its two rows share them by cost.
static double share_of_windows(const ks_costliest *all, const ks_costly *one) {
  double both = 0;
  KS_EACH (other, *all)
    if (!other->node && other->function.line.function == one->function.line.function)
      both += other->seconds;
  return one->node ? 1 : ks_ratio(one->seconds, both);
}

static void put_costliest(ks_page *page) {
  ks_buffer *out = page->out;
  ks_costliest all = ks_costliest_of(page->profile);
  windows_by_name known = windows_of(page->profile);
  size_t windows = ks_window_count(page->profile);
  ks_html_open(out, "costliest", "[");
  KS_EACH (one, all) {
    const size_t *place =
        ks_map_find(&known.places, one->node ? label_key(one->node)
                                             : (ks_key){.first = one->function.line.function});
    if (one->seconds <= 0 || (one - all.at >= COSTLIEST && !place)) continue;
    ks_html_open_item(out);
    ks_json_number_member(out, "seconds", one->seconds);
    if (one->node)
      put_label(page, one);
    else
      put_function(out, one);
    if (place)
      ks_html_put_series(out, "windows", &known.all.at[*place - 1], windows,
                         ks_ratio(ks_html_tick(page->profile), share_of_windows(&all, one)));
    ks_put(out, "}");
  }
  ks_put(out, "]");
  free(all.at);
  free(known.all.at);
  ks_map_free(&known.places);
}

void ks_html_put_overview(ks_page *page) {
  put_accounts(page->out, page->profile);
  ks_html_put_part(page, "efficiency", ks_put_efficiency_in_brief);
  put_findings(page);
  put_changes(page);
  put_costliest(page);
}

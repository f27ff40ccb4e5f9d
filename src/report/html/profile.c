// The page of one profile.
#include "report/html/data.h"

#include "analysis/code_tree.h"
#include "analysis/copies.h"
#include "analysis/invert.h"
#include "base/intern.h"
#include "base/json.h"
#include "report/gpu.h"
#include "report/parts.h"

static void put_copies(ks_buffer *out, const ks_profile *profile) {
  ks_directions directions = ks_copy_directions(profile);
  ks_html_open(out, "copies", "[");
  KS_EACH (way, directions) {
    ks_html_open_item(out);
    ks_html_text(out, "name", way->name);
    ks_json_number_member(out, "calls", way->calls);
    ks_json_number_member(out, "bytes", way->bytes);
    ks_json_number_member(out, "cost", way->cost / profile->ranks.count);
    ks_put(out, "}");
  }
  ks_put(out, "]");
  free(directions.at);
}

static void put_counters(ks_buffer *out, const ks_profile *profile) {
  ks_html_open(out, "counters", "[");
  KS_EACH (counter, profile->counters) {
    ks_html_open_item(out);
    ks_html_text(out, "name", counter->name);
    ks_html_text(out, "unit", counter->unit);
    for (const ks_field *field = ks_sample_fields; field->key; field++)
      ks_json_number_member(out, field->key, ks_field_of(&counter->sample, field));
    ks_put(out, "}");
  }
  ks_put(out, "]");
}

static void put_functions(ks_page *page) {
  if (!KS_ROW_COUNT(page->profile, stacks)) return;
  ks_profile tree = ks_by_function(page->profile);
  ks_html_put_nodes(page, "functions", &tree);
  ks_profile_free(&tree);
}

// Once ranks are folded into groups, who the peers are is no longer known.
static void put_peers(ks_buffer *out, const ks_profile *profile) {
  KS_EACH_ROW (row, profile, ranks)
    if (row->ranks > 1) return;
  ks_html_open(out, "peers", "[");
  KS_EACH_ROW (row, profile, mpi_peers) {
    const double figures[] = {(double)row->rank, (double)row->rank + (double)row->offset,
                              row->bytes, row->messages};
    ks_json_element(out, NULL);
    ks_put(out, "[");
    for (size_t i = 0; i < KS_COUNT(figures); i++) {
      ks_json_element(out, NULL);
      ks_json_number(out, figures[i]);
    }
    ks_put(out, "]");
  }
  ks_put(out, "]");
}

static void put_placement(ks_page *page) {
  static const ks_column columns[] = {{"threads", 0}, {"ran", 0}, {"waited for a core", 0}, {0}};
  ks_grid grid = {.title = "Placement", .columns = columns};
  KS_EACH_ROW (row, page->profile, placement) {
    const char *note = ks_format("on %s, CPUs %s", row->host, row->cpus);
    KS_GRID_ROW(&grid, ((ks_grid_row){0, ks_format("rank %lld", (long long)row->rank), note}),
                ks_count((double)row->threads), ks_seconds(row->ran), ks_seconds(row->waited));
  }
  ks_page_put_grid(page, &grid);
}

void ks_report_html(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_buffer json = {0};
  ks_page page = ks_page_open(&json, profile, style);
  ks_profile flat = ks_flattened(profile);
  ks_put(&json, "{");
  ks_html_put_run(&page);
  ks_html_put_nodes(&page, "flat", &flat);
  ks_html_put_overview(&page);
  ks_html_put_windows(&page);
  ks_html_put_code(&page);
  put_functions(&page);
  put_peers(&json, profile);
  ks_html_put_part(&page, "rankTables", ks_put_ranks);
  ks_html_put_part(&page, "mpi", ks_put_mpi);
  ks_html_put_part(&page, "gpuIdle", ks_put_gpu_account);
  ks_html_put_part(&page, "gpu", ks_put_gpu_details);
  ks_html_put_part(&page, "placement", put_placement);
  put_copies(&json, profile);
  put_counters(&json, profile);
  ks_html_put_memory(&page);
  ks_html_put_part(&page, "tuning", ks_put_tuning);
  ks_html_put_part(&page, "steps", ks_put_steps);
  ks_put(&json, "}");
  ks_html_put_document(out, &json);
  ks_profile_free(&flat);
  ks_page_close(&page);
}

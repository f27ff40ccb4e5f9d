// The GPU's account, for people and for scripts.
#include "report/gpu.h"

#include "analysis/gpu_account.h"
#include "analysis/gpu_memory.h"
#include "analysis/ncu_command.h"
#include "base/intern.h"
#include "base/json.h"

enum { SHOWN_FUNCTIONS = 2, MOST_ITEMS = 50 };
#define LEAST_SHARE 0.005

static void add_row(ks_grid *grid, ks_grid_row row, double seconds, double elapsed) {
  if (seconds >= LEAST_SHARE * elapsed)
    KS_GRID_ROW(grid, row, ks_percent(seconds, elapsed), ks_seconds(seconds));
}

static void add_functions(ks_grid *grid, ks_hot_spots spots, double elapsed) {
  const double least_share = 0.02; // less may be a single sample
  for (size_t i = 0; i < KS_MIN(spots.count, SHOWN_FUNCTIONS); i++)
    if (spots.at[i].seconds >= least_share * elapsed)
      add_row(grid, (ks_grid_row){1, ks_function_and_line(spots.at[i].line), ""},
              spots.at[i].seconds, elapsed);
  free(spots.at);
}

void ks_put_gpu_account(ks_page *page) {
  static const ks_column columns[] = {{"share", 0}, {"time", 0}, {0}};
  if (!ks_has_gpu_account(page->profile) || !KS_ROW_COUNT(page->profile, gpu_idle)) return;
  ks_gpu_account account = ks_gpu_account_of(page->profile);
  ks_grid grid = {.title = "Account of the GPU", .columns = columns};
  add_row(&grid, (ks_grid_row){0, "kernels", ""}, account.kernels, account.elapsed);
  add_row(&grid, (ks_grid_row){0, "copies", ""}, account.copies, account.elapsed);
  for (const ks_account_part *part = ks_gpu_idle_causes; part->title; part++) {
    const double *seconds = ks_field_in(&account, &part->field);
    add_row(&grid, (ks_grid_row){0, ks_format("idle: %s", part->title), ""}, *seconds,
            account.elapsed);
    if (seconds == &account.host || seconds == &account.mpi)
      add_functions(&grid, ks_gpu_idle_functions(page->profile, seconds == &account.mpi),
                    account.elapsed);
  }
  if (grid.rows.count) ks_page_gap(page);
  ks_page_put_grid(page, &grid);
}

static void open_list(ks_buffer *out, const char *key) { ks_printf(out, ",\n  \"%s\": [", key); }

static void open_entry(ks_buffer *out, const char *key, const char *name, double seconds) {
  ks_json_element(out, "   ");
  ks_put(out, "{");
  ks_json_text_member(out, key, name);
  ks_json_number_member(out, "seconds", seconds);
}

static void put_functions(ks_buffer *out, const char *key, ks_hot_spots spots) {
  open_list(out, key);
  for (const ks_hot_spot *spot = spots.at;
       spot && spot < spots.at + KS_MIN(spots.count, MOST_ITEMS); spot++) {
    open_entry(out, "name", spot->line.function, spot->seconds);
    ks_json_text_member(out, "file", spot->line.file);
    ks_json_number_member(out, "line", spot->line.line);
    ks_put(out, "}");
  }
  ks_put(out, "]");
  free(spots.at);
}

static void put_label(ks_buffer *out, ks_names *names, const ks_gpu_label *label) {
  const ks_gpu_kernels_row *shape = &label->shape;
  double ranks = names->profile->ranks.count;
  open_entry(out, "name", ks_name_of(names, label->node), label->seconds / ranks);
  ks_json_number_member(out, "estimated", label->estimated / ranks);
  ks_json_number_member(out, "grid", label->grid);
  ks_json_number_member(out, "block", (double)shape->block);
  ks_json_number_member(out, "registers", (double)shape->registers);
  ks_json_number_member(out, "local", (double)shape->local);
  ks_json_number_member(out, "spills", ks_spills(label) ? (double)shape->local : 0);
  ks_json_number_member(out, "shared", (double)shape->shared);
  if (shape->occupancy > 0) {
    ks_json_number_member(out, "occupancy", shape->occupancy);
    ks_json_text_member(out, "limit", shape->limit);
    ks_json_number_member(out, "waves", label->waves);
  }
  if (ks_has_gpu_counters(names->profile))
    ks_json_text_member(out, "verdict", ks_gpu_verdict_text(label->verdict));
  if (ks_is_counted(label)) {
    ks_json_number_member(out, "dram_bytes", ks_traffic_of_launch(label));
    ks_json_number_member(out, "bandwidth", label->bandwidth);
    ks_json_number_member(out, "bandwidth_share", label->bandwidth_share);
    ks_json_number_member(out, "achieved_occupancy", label->achieved_occupancy);
    ks_json_number_member(out, "sectors_per_request", label->sectors_per_request);
  }
  ks_put(out, "}");
}

static void put_labels(ks_buffer *out, ks_names *names) {
  ks_gpu_labels labels = ks_gpu_labels_of(names->profile);
  open_list(out, "labels");
  for (size_t i = 0; i < KS_MIN(labels.count, MOST_ITEMS); i++)
    put_label(out, names, &labels.at[i]);
  ks_put(out, "]");
  const char *command = labels.count ? ks_ncu_command(names->profile, labels.at) : NULL;
  if (command) ks_json_text_member(out, "ncu", command);
  free(labels.at);
}

static void put_transfers(ks_buffer *out, const ks_profile *profile) {
  ks_gpu_transfers transfers = ks_gpu_transfers_of(profile);
  open_list(out, "large_copies");
  KS_EACH (way, transfers) {
    open_entry(out, "direction", way->direction, way->seconds / profile->ranks.count);
    ks_json_text_member(out, "memory", way->memory);
    ks_json_number_member(out, "rate", ks_ratio(way->bytes, way->seconds));
    ks_json_number_member(out, "link", (double)ks_main_gpu(profile).link);
    ks_put(out, "}");
  }
  ks_put(out, "]");
  free(transfers.at);
}

void ks_put_gpu_answers(ks_buffer *out, ks_names *names) {
  const ks_profile *profile = names->profile;
  if (!ks_has_gpu_account(profile)) return;
  ks_gpu_account account = ks_gpu_account_of(profile);
  ks_put(out, ",\n \"gpu\": {");
  ks_json_number_member(out, "elapsed", account.elapsed);
  ks_json_number_member(out, "kernels", account.kernels);
  ks_json_number_member(out, "copies", account.copies);
  ks_json_number_member(out, "idle", account.idle);
  ks_put(out, ",\n  \"idle_by_cause\": {");
  for (const ks_account_part *part = ks_gpu_idle_causes; part->title; part++)
    ks_json_number_member(out, part->field.key, ks_field_of(&account, &part->field));
  ks_put(out, "}");
  put_functions(out, "idle_functions", ks_gpu_idle_functions(profile, false));
  put_functions(out, "idle_mpi_callers", ks_gpu_idle_functions(profile, true));
  put_labels(out, names);
  put_transfers(out, profile);
  ks_put(out, "}");
}

// The run over time for the page: of the mean rank, and of each rank.
#include "report/html/data.h"

#include "base/json.h"

#include <math.h>

enum { MEMORY_STEPS = 1000 };

const char *const ks_html_part_keys[KS_PART_COUNT] = {[KS_PART_HOST] = "host",
                                                      [KS_PART_KERNELS] = "kernels",
                                                      [KS_PART_COPIES] = "copies",
                                                      [KS_PART_FENCES] = "fences",
                                                      [KS_PART_MPI] = "mpi"};

void ks_html_put_series(ks_buffer *out, const char *key, const ks_by_window *series, size_t count,
                        double unit) {
  bool is_used = false;
  for (size_t i = 0; i < count; i++) is_used |= series->at[i] > 0;
  if (!is_used) return;
  ks_html_open(out, key, "[");
  for (size_t i = 0; i < count; i++) {
    ks_json_element(out, NULL);
    ks_json_number(out, round(ks_ratio(series->at[i], unit)));
  }
  ks_put(out, "]");
}

typedef struct {
  size_t windows;
  double tick, memory_unit;
} scales;

// Blocked time is estimated only for all ranks together, so `blocked` is NULL for one rank's row.
static void put_activity(ks_buffer *out, const ks_activity *activity, const ks_by_window *blocked,
                         double ranks, const scales *scale) {
  double unit = scale->tick * ranks;
  ks_by_window host = activity->parts[KS_PART_HOST];
  ks_html_open(out, "activity", "{");
  for (size_t part = 0; part < KS_PART_COUNT; part++)
    if (part != KS_PART_HOST)
      ks_html_put_series(out, ks_html_part_keys[part], &activity->parts[part], scale->windows,
                         unit);
  if (blocked) {
    ks_by_window_add(&host, blocked, -1);
    ks_html_put_series(out, "blocked", blocked, scale->windows, unit);
  }
  ks_html_put_series(out, blocked ? "host" : "rest", &host, scale->windows, unit);
  ks_put(out, "}");
  ks_html_put_series(out, "rss", &activity->rss, scale->windows, scale->memory_unit);
}

static int by_rank(const void *a, const void *b) {
  const ks_rank_windows_row *left = *(const ks_rank_windows_row *const *)a,
                            *right = *(const ks_rank_windows_row *const *)b;
  return ks_descending((double)right->rank, (double)left->rank);
}

static void put_rank(ks_page *page, int64_t rank, const ks_activity *activity,
                     const scales *scale) {
  const ks_ranks_row *row = KS_FIND_ROW(page->profile, ranks, .rank = rank);
  double count = row ? fmax(row->ranks, 1) : 1;
  ks_html_open_item(page->out);
  ks_json_number_member(page->out, "rank", (double)rank);
  ks_json_number_member(page->out, "count", count);
  ks_html_text(page->out, "host", row && strcmp(row->host, KS_SEVERAL) != 0 ? row->host : "");
  put_activity(page->out, activity, NULL, count, scale);
  ks_put(page->out, "}");
}

static void put_ranks(ks_page *page, const scales *scale) {
  KS_ARRAY(const ks_rank_windows_row *) rows = {0};
  if (page->profile->ranks.count > 1)
    KS_EACH_ROW (row, page->profile, rank_windows) KS_APPEND(rows, row);
  KS_SORT(rows, by_rank);
  ks_html_open(page->out, "ranks", "[");
  for (size_t i = 0; i < rows.count;) {
    int64_t rank = rows.at[i]->rank;
    ks_activity activity = {0};
    while (i < rows.count && rows.at[i]->rank == rank) ks_activity_add(&activity, rows.at[i++]);
    put_rank(page, rank, &activity, scale);
  }
  ks_put(page->out, "]");
  free(rows.at);
}

void ks_html_put_windows(ks_page *page) {
  const ks_profile *profile = page->profile;
  ks_buffer *out = page->out;
  scales scale = {.windows = ks_window_count(profile), .tick = ks_html_tick(profile)};
  if (!scale.windows) return;
  ks_activity all = {0};
  KS_EACH_ROW (row, profile, rank_windows) {
    ks_activity_add(&all, row);
    scale.memory_unit = fmax(scale.memory_unit, row->rss / MEMORY_STEPS);
  }
  ks_html_open(out, "time", "{");
  ks_json_number_member(out, "windows", (double)scale.windows);
  ks_json_number_member(out, "window", profile->run.window);
  ks_json_number_member(out, "tick", scale.tick);
  ks_json_number_member(out, "memoryUnit", scale.memory_unit);
  ks_by_window blocked = ks_blocked_over_time(profile, &all);
  put_activity(out, &all, &blocked, profile->ranks.count, &scale);
  ks_by_window gpu;
  if (ks_gpu_work_over_time(profile, &gpu))
    ks_html_put_series(out, "gpu", &gpu, scale.windows, scale.tick);
  put_ranks(page, &scale);
  ks_put(out, "}");
}

// How the ranks differ: efficiencies, groups, labels, time and peers.
#include "report/parts.h"

#include "analysis/costliest.h"
#include "analysis/efficiency.h"
#include "base/intern.h"
#include "base/printable.h"
#include "base/text.h"
#include "profile/rank_groups.h"

enum { USUAL_LINES = 16, LABELS = 5, TIME_COLUMNS = 48, LONGEST_RANKS = 28 };

static ks_figure percent(double share) { return isnan(share) ? KS_BLANK : ks_percent(share, 1); }

void ks_put_efficiency_in_brief(ks_page *page) {
  ks_efficiencies all = ks_efficiencies_of(page->profile);
  ks_strings items = {0};
  if (all.count && page->profile->ranks.count > 1 && KS_ROW_COUNT(page->profile, mpi_calls))
    KS_APPEND(items, ks_format("parallel %s (load balance %s, communication %s)",
                               percent(all.at->parallel).text, percent(all.at->load_balance).text,
                               percent(all.at->communication).text));
  if (all.count && !isnan(all.at->threads))
    KS_APPEND(items, ks_format("threads %s", percent(all.at->threads).text));
  if (items.count) ks_page_say(page, KS_PLAIN, "  Efficiency: %s", ks_join(&items, ", "));
  free(items.at);
  free(all.at);
}

static void put_grid(ks_page *page, ks_grid *grid) {
  if (grid->rows.count) ks_page_gap(page);
  ks_page_put_grid(page, grid);
}

static void put_efficiencies(ks_page *page) {
  static const ks_column columns[] = {
      {"time", 1}, {"parallel", 0}, {"balance", 0}, {"comm.", 0}, {"threads", 0}, {"GPU", 0}, {0}};
  ks_efficiencies all = ks_efficiencies_of(page->profile);
  ks_grid grid = {.title = "Efficiency", .columns = columns};
  KS_EACH (one, all)
    KS_GRID_ROW(
        &grid,
        ((ks_grid_row){
            0,
            one->region ? ks_path_of(&page->names, ks_index_of(page->profile, one->region), " > ")
                        : "(the run)",
            ""}),
        ks_seconds(one->seconds), percent(one->parallel), percent(one->load_balance),
        percent(one->communication), percent(one->threads), percent(one->gpu));
  put_grid(page, &grid);
  free(all.at);
}

// One line of each table: a rank, or a group if there are too many.
typedef struct {
  const char *name, *host;
  double ranks, work, kernels, mpi, device, labels[LABELS];
  double elapsed_in[TIME_COLUMNS], mpi_in[TIME_COLUMNS];
  ks_ranks members;
} line;

typedef struct {
  line *at;
  size_t count;
  uint32_t *of_row;
} lines;

static lines lines_of(const ks_profile *profile, size_t most, bool groups_always) {
  lines all = {.count = KS_ROW_COUNT(profile, ranks)};
  bool is_grouped = groups_always || all.count > most;
  all.of_row = is_grouped ? ks_group_ranks(profile, most, &all.count)
                          : ks_zeroed(all.count, sizeof *all.of_row);
  all.at = ks_zeroed(all.count, sizeof *all.at);
  KS_EACH_ROW (row, profile, ranks) {
    uint32_t *place = &all.of_row[row - KS_ROW(profile, ranks, 0)];
    if (!is_grouped)
      KS_EACH_ROW (other, profile, ranks) *place += other->rank < row->rank;
    line *one = &all.at[*place];
    one->host = !one->host || one->host == row->host ? row->host : KS_SEVERAL;
    one->ranks += row->ranks, one->work += ks_rank_work(row) * row->ranks;
    one->kernels += row->kernels, one->mpi += row->mpi + row->mpi_descheduled,
        one->device += row->device_busy;
    ks_add_members(&one->members, profile, row);
  }
  KS_EACH (one, all) {
    one->name = ks_format("%s%s", ks_text_elided(ks_ranks_text(&one->members), LONGEST_RANKS),
                          one->members.count < one->ranks ? " and more" : "");
    free(one->members.spans.at);
  }
  return all;
}

static line *line_of(const ks_profile *profile, const lines *all, int64_t rank) {
  const ks_ranks_row *row = KS_FIND_ROW(profile, ranks, .rank = rank);
  return row ? &all->at[all->of_row[row - KS_ROW(profile, ranks, 0)]] : NULL;
}

static ks_figure mean(const line *one, double sum) {
  return sum > 0 ? ks_seconds(ks_ratio(sum, one->ranks)) : KS_BLANK;
}

static void put_groups(ks_page *page, size_t most) {
  static const ks_column columns[] = {{"ranks", 0}, {"work", 0}, {"kernels", 1},
                                      {"GPU", 2},   {"MPI", 0},  {0}};
  lines groups = lines_of(page->profile, most, true);
  ks_grid grid = {.title = "Ranks that behave alike", .columns = columns};
  KS_EACH (one, groups)
    KS_GRID_ROW(&grid,
                ((ks_grid_row){0, one->name,
                               *one->host && strcmp(one->host, KS_SEVERAL) != 0
                                   ? ks_format(" on %s", ks_printable(one->host))
                                   : ""}),
                ks_count(one->ranks), mean(one, one->work), mean(one, one->kernels),
                mean(one, one->device), mean(one, one->mpi));
  put_grid(page, &grid);
  free(groups.at);
  free(groups.of_row);
}

static void put_labels(ks_page *page, const lines *all) {
  static const ks_column columns[] = {{"A", 0}, {"B", 0}, {"C", 1}, {"D", 2}, {"E", 3}, {0}};
  const ks_profile *profile = page->profile;
  const ks_node *labels[LABELS];
  size_t count = 0;
  ks_costliest costliest = ks_costliest_of(profile);
  KS_EACH (one, costliest)
    if (one->node && count < LABELS) labels[count++] = one->node;
  free(costliest.at);
  KS_EACH_ROW (row, profile, rank_nodes) {
    line *one = row->node == KS_NO_NODE ? NULL : line_of(profile, all, row->rank);
    for (size_t i = 0; one && i < count; i++)
      if (labels[i]->name == profile->nodes.at[row->node].name &&
          labels[i]->kind == profile->nodes.at[row->node].kind)
        one->labels[i] += row->cost;
  }
  ks_grid grid = {.title = "Rank by label", .columns = columns};
  KS_EACH (one, *all) {
    ks_figure cells[LABELS];
    for (size_t i = 0; i < LABELS; i++) cells[i] = mean(one, one->labels[i]);
    if (count) ks_grid_add(&grid, (ks_grid_row){0, one->name, ""}, cells);
  }
  put_grid(page, &grid);
  for (size_t i = 0; i < count; i++)
    ks_page_say(page, KS_FAINT, "  %s: %s", columns[i].title, ks_name_of(&page->names, labels[i]));
}

static void put_windows(ks_page *page, const lines *all) {
  const ks_profile *profile = page->profile;
  size_t windows = 0;
  KS_EACH_ROW (row, profile, rank_windows) windows = KS_MAX(windows, (size_t)row->window + 1);
  if (!windows) return;
  size_t step = (windows + TIME_COLUMNS - 1) / TIME_COLUMNS;
  KS_EACH_ROW (row, profile, rank_windows) {
    line *one = line_of(profile, all, row->rank);
    if (one)
      one->elapsed_in[(size_t)row->window / step] += row->elapsed,
          one->mpi_in[(size_t)row->window / step] += row->mpi;
  }
  ks_page_gap(page);
  ks_page_say(page, KS_STRONG, "Tenths of the time in MPI, for each %s",
              ks_seconds((double)step * profile->run.window).text);
  KS_EACH (one, *all) {
    char tenths[TIME_COLUMNS + 1] = "";
    for (size_t i = 0; i * step < windows; i++)
      tenths[i] =
          ".123456789"[(int)fmax(fmin(10 * ks_ratio(one->mpi_in[i], one->elapsed_in[i]), 9), 0)];
    ks_page_say(page, KS_PLAIN, "  %s %s", tenths, one->name);
  }
}

static int by_bytes(const void *a, const void *b) {
  return ks_descending(((const ks_mpi_peers_row *)a)->bytes, ((const ks_mpi_peers_row *)b)->bytes);
}

static void put_peers(ks_page *page, size_t most) {
  static const ks_column columns[] = {{"bytes", 0}, {"messages", 0}, {"under 1 KiB", 1}, {0}};
  KS_ARRAY(ks_mpi_peers_row) pairs = {0};
  KS_EACH_ROW (row, page->profile, mpi_peers) KS_APPEND(pairs, *row);
  KS_SORT(pairs, by_bytes);
  ks_grid grid = {.title = "Who talks to whom, the most first", .columns = columns};
  for (const ks_mpi_peers_row *pair = pairs.at; grid.rows.count < KS_MIN(pairs.count, most);
       pair++) {
    const ks_ranks_row *rank = KS_FIND_ROW(page->profile, ranks, .rank = pair->rank);
    double group = rank ? fmax(rank->ranks, 1) : 1;
    const char *name = group > 1 ? ks_format("each of the %.0f like %lld -> itself %+lld", group,
                                             (long long)pair->rank, (long long)pair->offset)
                                 : ks_format("%lld -> %.0f", (long long)pair->rank,
                                             (double)pair->rank + (double)pair->offset);
    KS_GRID_ROW(&grid, ((ks_grid_row){0, name, ""}), ks_bytes(pair->bytes / group),
                ks_count(round(pair->messages / group)),
                ks_percent(pair->small_messages, pair->messages));
  }
  put_grid(page, &grid);
  free(pairs.at);
}

void ks_put_ranks(ks_page *page) {
  size_t most = page->style->rows ? page->style->rows : USUAL_LINES;
  put_efficiencies(page);
  put_groups(page, KS_MIN(most, USUAL_LINES / 2));
  lines all = lines_of(page->profile, most, false);
  put_labels(page, &all);
  if (KS_ROW_COUNT(page->profile, mpi_calls)) put_windows(page, &all);
  free(all.at);
  free(all.of_row);
  put_peers(page, most);
}

void ks_report_ranks(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_page page = ks_page_open(out, profile, style);
  ks_put_heading(&page);
  if (!KS_ROW_COUNT(profile, ranks))
    ks_page_say(&page, KS_PLAIN, "This profile has no figures for single ranks.");
  ks_put_ranks(&page);
  ks_page_close(&page);
}

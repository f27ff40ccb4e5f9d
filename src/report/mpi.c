// MPI calls by site and size, and the Views that they move.
#include "report/parts.h"

#include "analysis/code.h"
#include "analysis/mpi_sites.h"
#include "base/intern.h"
#include "base/printable.h"

static const char *size_text(const ks_mpi_calls *calls) {
  if (calls->size_class <= 0) return ks_is_empty_poll(calls) ? "found nothing" : "no bytes";
  return ks_format("under %s", ks_bytes(ldexp(1, (int)KS_MIN(calls->size_class, 64))).text);
}

static void add_row(ks_page *page, ks_grid *grid, ks_grid_row row, const ks_mpi_calls *calls) {
  KS_GRID_ROW(grid, row, ks_run_share(page, calls->time),
              calls->wait > 0 ? ks_rank_seconds(page, calls->wait) : KS_BLANK,
              ks_rank_seconds(page, calls->time - calls->wait), ks_count(calls->calls),
              calls->bytes > 0 ? ks_bytes(calls->bytes / calls->calls) : KS_BLANK);
}

static void put_sites(ks_page *page) {
  static const ks_column columns[] = {{"share", 0}, {"waiting", 0}, {"transfer", 0},
                                      {"calls", 1}, {"size", 2},    {0}};
  const ks_profile *profile = page->profile;
  ks_mpi_sites sites = ks_mpi_sites_of(profile);
  ks_grid grid = {.title = "MPI calls", .columns = columns};
  ks_mpi_calls rest = {0};
  KS_EACH (one, sites) {
    ks_source_line line = ks_line_of_stack(profile, one->all.stack);
    if (one->all.time < page->style->threshold / 100 * profile->run.elapsed_sum) {
      ks_mpi_calls_add(&rest, &one->all);
    } else {
      add_row(page, &grid,
              (ks_grid_row){0, ks_printable(profile->nodes.at[one->all.node].name),
                            line.function ? ks_format(" in %s", ks_function_and_line(line)) : ""},
              &one->all);
      KS_EACH (size, one->sizes)
        if (one->sizes.count > 1 && size->time >= one->all.time / 100)
          add_row(page, &grid, (ks_grid_row){2, size_text(size), ""}, size);
    }
  }
  if (rest.calls > 0) add_row(page, &grid, (ks_grid_row){0, "", "(below the threshold)"}, &rest);
  ks_page_gap(page);
  ks_page_put_grid(page, &grid);
  ks_mpi_sites_free(&sites);
}

static int by_bytes(const void *a, const void *b) {
  return ks_descending(((const ks_mpi_buffers_row *)a)->bytes,
                       ((const ks_mpi_buffers_row *)b)->bytes);
}

static void put_buffers(ks_page *page) {
  enum { USUAL_ROWS = 10 };
  static const ks_column columns[] = {{"bytes", 0}, {"calls", 1}, {0}};
  ks_profile merged = {0};
  KS_EACH_ROW (row, page->profile, mpi_buffers)
    KS_ADD_ROW(&merged, mpi_buffers, KS_NO_NODE, row->space, row->label, row->bytes, row->calls);
  KS_ARRAY(ks_mpi_buffers_row) views = {0};
  KS_EACH_ROW (row, &merged, mpi_buffers) KS_APPEND(views, *row);
  KS_SORT(views, by_bytes);
  ks_grid grid = {.title = "Buffers", .columns = columns};
  KS_EACH (view, views)
    if (grid.rows.count < (page->style->rows ? page->style->rows : USUAL_ROWS))
      KS_GRID_ROW(
          &grid,
          ((ks_grid_row){
              0, *view->space ? ks_printable(ks_label_or_placeholder(view->label)) : "(in no View)",
              *view->space ? ks_format(" [%s]", ks_printable(view->space)) : ""}),
          ks_bytes(view->bytes), ks_count(view->calls));
  if (grid.rows.count) ks_page_gap(page);
  ks_page_put_grid(page, &grid);
  free(views.at);
  ks_tables_free(&merged.tables);
}

void ks_put_mpi(ks_page *page) {
  if (!KS_ROW_COUNT(page->profile, mpi_calls)) return;
  put_sites(page);
  put_buffers(page);
}

void ks_report_mpi(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_page page = ks_page_open(out, profile, style);
  ks_put_heading(&page);
  if (!KS_ROW_COUNT(profile, mpi_calls))
    ks_page_say(&page, KS_PLAIN,
                profile->excerpt.of_ranks ? "Calls by site are kept only for all ranks together."
                                          : "This profile has no MPI calls.");
  ks_put_mpi(&page);
  ks_page_close(&page);
}

// The memory part of a report: each space's peak and leftovers, and the regions that allocate.
#include "report/parts.h"

#include "analysis/code.h"
#include "analysis/holders.h"
#include "base/intern.h"
#include "base/printable.h"
#include "base/text.h"

enum { MOST_HOLDERS = 4, MOST_REGIONS = 4 };

static size_t at_most(const ks_page *page, size_t usual) {
  return page->style->rows ? usual : SIZE_MAX;
}

// The innermost region around a node, since "in solve" says more than "in View::initialization".
static const char *place_of(ks_page *page, uint32_t node) {
  const ks_node *nodes = page->profile->nodes.at;
  while (node != KS_NO_NODE && nodes[node].kind != KS_REGION) node = nodes[node].parent;
  return node == KS_NO_NODE ? "" : ks_format(" in %s", ks_path_of(&page->names, node, " > "));
}

static const char *site_of(const ks_page *page, const ks_holder *holder) {
  ks_source_line site = ks_allocation_site_of(page->profile, holder->name);
  return site.function ? ks_format(" at %s", ks_line_text(site)) : "";
}

static void put_holders(ks_page *page, const ks_holders *holders, double whole) {
  static const ks_column columns[] = {{"share", 0}, {"bytes", 0}, {0}};
  ks_grid grid = {.columns = columns};
  double rest = 0;
  KS_EACH (holder, *holders) {
    if (grid.rows.count >= at_most(page, MOST_HOLDERS)) {
      rest += holder->bytes;
      continue;
    }
    const char *blocks = holder->count > 1 ? ks_format(" x%s", ks_count(holder->count).text) : "";
    const char *name = ks_printable(ks_label_or_placeholder(holder->name));
    KS_GRID_ROW(&grid,
                ((ks_grid_row){0, name,
                               ks_format("%s%s%s", blocks, place_of(page, holder->node),
                                         site_of(page, holder))}),
                ks_percent(holder->bytes, whole), ks_bytes(holder->bytes));
  }
  size_t others = holders->count - grid.rows.count;
  if (others)
    KS_GRID_ROW(&grid, ((ks_grid_row){0, ks_format("(%zu more)", others), ""}),
                ks_percent(rest, whole), ks_bytes(rest));
  ks_page_put_grid(page, &grid);
}

static void put_left_live(ks_page *page, const ks_space *space) {
  double bytes;
  ks_holders holders = ks_holders_left_live(space, page->profile, &bytes);
  if (bytes > 0) {
    ks_page_say(page, KS_STRONG, "%s: %s %s", ks_printable(space->name), ks_bytes(bytes).text,
                page->profile->run.complete ? "left live at finalize" : "live at the end");
    put_holders(page, &holders, bytes);
  }
  free(holders.at);
}

static void put_space(ks_page *page, const ks_space *space, bool saw_the_end) {
  ks_page_say(page, KS_STRONG, "%s: peak %s%s%s, %s allocation%s", ks_printable(space->name),
              ks_bytes(space->peak).text, ks_on_rank(page, space->peak_rank),
              place_of(page, space->peak_node), ks_count(space->allocations).text,
              ks_plural(space->allocations));
  ks_holders holders = ks_holders_by_label(&space->at_peak, page->profile);
  put_holders(page, &holders, space->peak);
  free(holders.at);
  if (saw_the_end) put_left_live(page, space);
}

static int by_bytes_allocated(const void *a, const void *b) {
  const ks_node *left = *(const ks_node *const *)a, *right = *(const ks_node *const *)b;
  int order = ks_descending(left->is.allocated, right->is.allocated);
  return order ? order : (left > right) - (left < right);
}

static void put_regions(ks_page *page) {
  static const ks_column columns[] = {
      {"peak", 0}, {"net", 0}, {"allocated", 1}, {"allocations", 2}, {0}};
  const ks_profile *profile = page->profile;
  KS_ARRAY(const ks_node *) regions = {0};
  KS_EACH (node, profile->nodes)
    if (node->kind == KS_REGION && (node->is.allocations > 0 || node->is.net_bytes != 0))
      KS_APPEND(regions, node);
  KS_SORT(regions, by_bytes_allocated);

  ks_grid grid = {.title = "Memory by region", .columns = columns};
  for (size_t i = 0; i < regions.count && i < at_most(page, MOST_REGIONS); i++) {
    const ks_figures *is = &regions.at[i]->is;
    const char *path = ks_path_of(&page->names, ks_index_of(profile, regions.at[i]), " > ");
    KS_GRID_ROW(&grid, ((ks_grid_row){0, path, ""}),
                is->allocations ? ks_bytes(is->peak_bytes) : KS_BLANK,
                ks_bytes(is->net_bytes / profile->ranks.count),
                ks_bytes(is->allocated / profile->ranks.count), ks_count(is->allocations));
  }
  if (regions.count) ks_page_gap(page);
  ks_page_put_grid(page, &grid);
  free(regions.at);
}

// Kokkos has one callback for allocations, so a program that sets it takes it from every tool.
static bool are_allocations_hidden(const ks_profile *profile) {
  KS_EACH (node, profile->nodes)
    if (ks_is_kernel(node->kind) && ks_starts_with(node->name, "Kokkos::View::initialization"))
      return profile->spaces.count == 0;
  return false;
}

static void put_peak_rss(ks_page *page) {
  const ks_profile *profile = page->profile;
  if (are_allocations_hidden(profile))
    ks_page_say(page, KS_PLAIN,
                "Views were made, but no allocation was reported: the program may have taken those "
                "events with set_allocate_data_callback.");
  if (profile->run.rss.ranks)
    ks_page_say(page, KS_PLAIN, "Process peak RSS: %s%s", ks_bytes(profile->run.rss.max).text,
                ks_on_rank(page, profile->run.rss.max_rank));
}

void ks_put_memory(ks_page *page) {
  const ks_profile *profile = page->profile;
  bool saw_the_end = !ks_profile_has_warning(profile, KS_WARN_MPI_FINALIZED_FIRST);
  put_regions(page);
  if (profile->spaces.count || profile->run.rss.ranks) ks_page_gap(page);
  KS_EACH (space, profile->spaces) put_space(page, space, saw_the_end);
  put_peak_rss(page);
  if (!saw_the_end)
    ks_page_say(page, KS_FAINT,
                "MPI was finalized before Kokkos, so the profile ends there and lists no leaks.");
}

void ks_put_memory_in_brief(ks_page *page) {
  const ks_profile *profile = page->profile;
  ks_page_gap(page);
  KS_EACH (space, profile->spaces) {
    ks_holders holders = ks_holders_by_label(&space->at_peak, profile);
    if (holders.count)
      ks_page_say(page, KS_PLAIN, "%s: peak %s%s, %s of it '%s'%s", ks_printable(space->name),
                  ks_bytes(space->peak).text, ks_on_rank(page, space->peak_rank),
                  ks_percent(holders.at->bytes, space->peak).text,
                  ks_printable(ks_label_or_placeholder(holders.at->name)),
                  site_of(page, holders.at));
    free(holders.at);
    if (!ks_profile_has_warning(profile, KS_WARN_MPI_FINALIZED_FIRST) && profile->run.complete)
      put_left_live(page, space);
  }
  put_peak_rss(page);
}

#include "compat/apex/commands/tree_file.h"

#include "base/lines.h"
#include "base/printable.h"
#include "base/text.h"
#include "compat/apex/tree.h"
#include "profile/merge.h"

#include <math.h>

enum { CALLS, THREADS, TOTAL, INCLUSIVE, MINIMUM, MEAN, MAXIMUM, STDDEV, FIGURE_COUNT };

typedef struct {
  ks_profile *tree;
  double rank_limit;
  ks_map nodes; // by rank and index, plus one
  bool has_heading;
} reading;

// APEX does not double the quotes in a name, so the name runs to the line's last.
static const char *unquoted(const char *start, const char *end) {
  ks_buffer name = {0};
  if (*start == '\'' && strchr("=+-@ ", start[1])) start++; // kscope's guard against formulas
  for (; start < end; start += 1 + (start[0] == '"' && start[1] == '"'))
    ks_put_bytes(&name, start, 1);
  return ks_printable(ks_buffer_intern(&name));
}

static bool take_figures(const char *text, ks_figures *figures) {
  double is[FIGURE_COUNT];
  for (size_t i = 0; i < FIGURE_COUNT; i++) {
    char *end;
    is[i] = *text == ',' ? strtod(text + 1, &end) : 0;
    if (*text != ',' || end == text + 1) return false;
    if (!(isfinite(is[i]) && is[i] > 0)) is[i] = 0; // APEX writes nan for one call's deviation
    text = end;
  }
  *figures = (ks_figures){.calls = is[CALLS],
                          .threads = is[THREADS],
                          .time = is[TOTAL],
                          .self = is[TOTAL],
                          .min = is[MINIMUM],
                          .max = is[MAXIMUM],
                          .stddev = is[STDDEV],
                          .rank_time = ks_spread_of(is[TOTAL], 0)};
  return true;
}

static void note_rank(ks_profile *tree, int rank, double elapsed) {
  ks_ranks_include(&tree->ranks, rank);
  tree->run.elapsed = fmax(tree->run.elapsed, elapsed);
  tree->run.elapsed_sum += elapsed;
}

static bool take_row(void *context, const char *line, ks_error *error) {
  reading *r = context;
  if (!r->has_heading)
    return (r->has_heading = strstr(line, "process rank")) ||
           KS_FAIL(error, "this is not the heading of a task tree");
  char *at;
  long rank = strtol(line, &at, 10), index = *at == ',' ? strtol(at + 1, &at, 10) : -1;
  const char *list_end = strstr(at, "]\","), *name = list_end ? strstr(list_end + 2, ",\"") : NULL;
  const char *name_end = strrchr(at, '"');
  ks_figures figures;
  if (rank < 0 || rank >= KS_MAX_RANK || !ks_starts_with(at, ",\"[") || !name ||
      name_end <= name + 1 || !take_figures(name_end + 1, &figures))
    return !*line || KS_FAIL(error, "this is not a row of a task tree");
  if ((double)rank >= r->rank_limit) return true;
  const void *of_rank = (const void *)(uintptr_t)rank;
  size_t parent = at + 3 == list_end
                      ? 0
                      : *ks_map_at(&r->nodes, (ks_key){of_rank, NULL, strtoull(at + 3, NULL, 10)});
  if (at + 3 != list_end && !parent) return KS_FAIL(error, "the parent has not been listed");
  uint32_t node = ks_apex_node(r->tree, parent ? (uint32_t)parent - 1 : KS_NO_NODE,
                               unquoted(name + 2, name_end));
  *ks_map_at(&r->nodes, (ks_key){of_rank, NULL, (uint64_t)index}) = node + 1;
  ks_figures_add(&r->tree->nodes.at[node].is, &figures);
  if (!parent) note_rank(r->tree, (int)rank, figures.time);
  if (parent && !ks_apex_is_gpu(&r->tree->nodes.at[node]))
    r->tree->nodes.at[parent - 1].is.self -= figures.time;
  return true;
}

bool ks_read_task_tree(ks_profile *tree, const char *path, double rank_limit, ks_error *error) {
  *tree = ks_profile_empty();
  tree->run.complete = true;
  reading r = {.tree = tree, .rank_limit = rank_limit};
  bool good = ks_file_each_line(path, take_row, &r, error) &&
              (tree->nodes.count || KS_FAIL(error, "%s has no rows", path));
  KS_EACH (node, tree->nodes) node->is.self = fmax(node->is.self, 0);
  ks_map_free(&r.nodes);
  if (!good) ks_profile_free(tree);
  return good;
}

// apex-treesummary.py: apex_tasktree.csv as text and for Graphviz.
#include "analysis/invert.h"
#include "base/file.h"
#include "base/intern.h"
#include "base/text.h"
#include "compat/apex/commands/commands.h"
#include "compat/apex/commands/tree_file.h"
#include "compat/apex/layouts/layouts.h"
#include "report/report.h"
#include "toolkit/command.h"

#include <math.h>
#include <regex.h>

typedef struct {
  const char *path, *keep, *drop;
  double least_time, depth_limit, quantile, rank_limit;
  bool as_text, as_dot, shortens;
} request;

static const char usage[] =
    "usage: apex-treesummary.py [--filename CSV] [--ascii] [--dot] [--shorten] [--tlimit SECONDS] "
    "[--dlimit DEPTH]"
    " [--qlimit QUANTILE] [--rlimit RANKS] [--keep PATTERN,...] [--drop PATTERN,...]";

static bool take_value(request *asked, const char *name, const char *value, ks_error *error) {
  const char **text = strcmp(name, "--filename") == 0 ? &asked->path
                      : strcmp(name, "--keep") == 0   ? &asked->keep
                      : strcmp(name, "--drop") == 0   ? &asked->drop
                                                      : NULL;
  double *number = strcmp(name, "--tlimit") == 0   ? &asked->least_time
                   : strcmp(name, "--dlimit") == 0 ? &asked->depth_limit
                   : strcmp(name, "--qlimit") == 0 ? &asked->quantile
                   : strcmp(name, "--rlimit") == 0 ? &asked->rank_limit
                                                   : NULL;
  bool has_no_effect = strcmp(name, "--agg") == 0 || strcmp(name, "--sort") == 0;
  if (!text && !number && !has_no_effect) return KS_FAIL(error, "%s", usage);
  if (!value) return KS_FAIL(error, "%s needs a value", name);
  if (has_no_effect) ks_say("%s is ignored: times are the mean rank's, the longest first", name);
  if (text) *text = value;
  char *end;
  if (number) *number = strtod(value, &end);
  return !number || (end > value && !*end && *number >= 0) ||
         KS_FAIL(error, "%s: '%s' is not a number", name, value);
}

static bool read_words(request *asked, const ks_strings *words, ks_error *error) {
  for (size_t at = 1; at < words->count; at++) {
    const char *word = words->at[at], *equals = strchr(word, '=');
    if (strcmp(word, "--ascii") == 0)
      asked->as_text = true;
    else if (strcmp(word, "--dot") == 0 || strcmp(word, "--dot_show") == 0)
      asked->as_dot = true;
    else if (strcmp(word, "--shorten") == 0)
      asked->shortens = true;
    else if (strcmp(word, "--verbose") != 0 &&
             !(equals ? take_value(asked, ks_intern_bytes(word, equals - word), equals + 1, error)
                      : take_value(asked, word, ++at < words->count ? words->at[at] : NULL, error)))
      return false;
  }
  if (!asked->as_text && !asked->as_dot) asked->as_text = asked->as_dot = true;
  return true;
}

// Flags the nodes whose names match any of the patterns.
static bool flag_matches(const ks_profile *tree, const char *patterns, bool *flags,
                         ks_error *error) {
  ks_strings each = ks_split(patterns, ",");
  const char *joined = ks_join(&each, "|");
  free(each.at);
  regex_t compiled;
  if (!*joined) return true;
  if (regcomp(&compiled, joined, REG_EXTENDED | REG_NOSUB) != 0)
    return KS_FAIL(error, "'%s' is not a valid pattern", patterns);
  KS_EACH (node, tree->nodes)
    flags[node - tree->nodes.at] = regexec(&compiled, node->name, 0, NULL, 0) == 0;
  regfree(&compiled);
  return true;
}

static double least_time_of(const ks_profile *tree, const request *asked) {
  KS_ARRAY(double) times = {0};
  KS_EACH (node, tree->nodes) KS_APPEND(times, node->is.time);
  KS_SORT(times, ks_doubles_ascending);
  double least =
      times.count ? times.at[(size_t)(fmin(asked->quantile, 1) * (double)(times.count - 1))] : 0;
  free(times.at);
  return fmax(least, asked->least_time * tree->ranks.count);
}

// A node that is kept brings its callers and all that is beneath it.
static void spread_keeping(const ks_profile *tree, bool *is_kept) {
  const ks_node *nodes = tree->nodes.at;
  for (size_t i = 0; i < tree->nodes.count; i++)
    is_kept[i] |= nodes[i].parent != KS_NO_NODE && is_kept[nodes[i].parent];
  for (size_t i = tree->nodes.count; i-- > 0;)
    if (is_kept[i] && nodes[i].parent != KS_NO_NODE) is_kept[nodes[i].parent] = true;
}

static bool prune(ks_profile *tree, const request *asked, ks_error *error) {
  size_t count = tree->nodes.count;
  bool *is_kept = ks_zeroed(2 * count, sizeof *is_kept), *is_dropped = is_kept + count;
  uint32_t *moved = ks_zeroed(2 * count, sizeof *moved), *depth = moved + count;
  bool good = flag_matches(tree, asked->keep, is_kept, error) &&
              flag_matches(tree, asked->drop, is_dropped, error);
  spread_keeping(tree, is_kept);
  double least = least_time_of(tree, asked);
  ks_profile pruned = ks_profile_like(tree);
  for (size_t i = 0; i < count; i++) {
    const ks_node *node = &tree->nodes.at[i];
    bool is_root = node->parent == KS_NO_NODE;
    depth[i] = is_root ? 0 : depth[node->parent] + 1;
    is_dropped[i] = !is_root && (is_dropped[i] || is_dropped[node->parent] ||
                                 (*asked->keep && !is_kept[i]) || node->is.time < least ||
                                 (asked->depth_limit > 0 && depth[i] > asked->depth_limit));
    if (is_dropped[i]) continue;
    moved[i] = ks_apex_node(&pruned, is_root ? KS_NO_NODE : moved[node->parent], node->name);
    pruned.nodes.at[moved[i]].is = node->is;
  }
  free(is_kept);
  free(moved);
  ks_profile_free(tree);
  *tree = pruned;
  return good;
}

static bool write_files(const ks_profile *tree, const request *asked, ks_error *error) {
  ks_buffer text = {0}, dot = {0};
  if (asked->as_text) ks_put_task_tree(&text, tree);
  if (asked->as_dot) ks_report_dot(&dot, tree, &(ks_style){.full_names = !asked->shortens});
  bool written = (!asked->as_text || ks_file_write("tasktree.txt", &text, error)) &&
                 (!asked->as_dot || ks_file_write("APEX-MAIN-tasktree.dot", &dot, error));
  ks_buffer_free(&dot);
  ks_finish_with(&text);
  return written;
}

int ks_run_tree_summary(const ks_strings *words) {
  request asked = {.path = "apex_tasktree.csv", .keep = "", .drop = ""};
  ks_profile tree = ks_profile_empty();
  ks_error error;
  bool good = read_words(&asked, words, &error) &&
              ks_read_task_tree(&tree, asked.path,
                                asked.rank_limit > 0 ? asked.rank_limit : INFINITY, &error) &&
              prune(&tree, &asked, &error) && write_files(&tree, &asked, &error);
  if (!good) ks_say("%s", error.text);
  ks_profile_free(&tree);
  return good ? KS_EXIT_OK : KS_APEX_FAILURE;
}

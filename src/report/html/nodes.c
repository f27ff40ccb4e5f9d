// A tree as one array for each figure, which is far smaller than an object for each node.
#include "report/html/data.h"

#include "analysis/cost.h"
#include "base/json.h"
#include "base/printable.h"

#include <math.h>

typedef struct {
  const char *key;
  double value;
} figure;

typedef struct {
  figure at[17];
} figures;

static figures figures_of(const ks_node *node, const ks_profile *tree) {
  const ks_figures *is = &node->is;
  const ks_spread *spread = ks_cost_spread(node);
  double ranks = tree->ranks.count;
  bool has_spread = ranks > 1, has_gpu = tree->run.device_span > 0;
  return (figures){{
      {"parent", ks_html_node(node->parent)},
      {"cost", ks_cost(node) / ranks},
      {"self", ks_self_cost(node) / ranks},
      {"calls", is->calls},
      {"mean", ks_mean_cost(node)},
      {"longest", ks_longest_cost(node)},
      {"host", has_gpu ? is->time / ranks : 0},
      {"device", is->device_time / ranks},
      {"least", has_spread ? ks_spread_min(spread, tree) : 0},
      {"worst", has_spread ? ks_worst_cost(node) : 0},
      {"worstRank", has_spread ? spread->max_rank : 0},
      {"bytes", is->bytes},
      {"allocations", is->allocations},
      {"allocated", is->allocated / ranks},
      {"net", is->net_bytes / ranks},
      {"peak", is->peak_bytes},
      {"open", is->open && !tree->run.complete},
  }};
}

static void put_element(ks_buffer *out, double value) {
  ks_json_element(out, NULL);
  if (isfinite(value) && value != floor(value))
    ks_printf(out, "%.7g", value);
  else
    ks_json_number(out, value);
}

// A figure that is zero everywhere is left out.
static void put_figures(ks_buffer *out, const ks_profile *tree) {
  const figures keys = figures_of(&(ks_node){0}, tree);
  ks_buffer columns[KS_COUNT(keys.at)] = {0};
  bool is_used[KS_COUNT(keys.at)] = {0};
  for (size_t i = 0; i < KS_COUNT(columns); i++) ks_put(&columns[i], "[");
  KS_EACH (node, tree->nodes) {
    figures own = figures_of(node, tree);
    for (size_t i = 0; i < KS_COUNT(columns); i++) {
      put_element(&columns[i], own.at[i].value);
      is_used[i] |= own.at[i].value != 0;
    }
  }
  ks_html_open(out, "figures", "{");
  for (size_t i = 0; i < KS_COUNT(columns); i++) {
    ks_put(&columns[i], "]");
    if (is_used[i]) ks_html_open(out, keys.at[i].key, ks_buffer_text(&columns[i]));
    ks_buffer_free(&columns[i]);
  }
  ks_put(out, "}");
}

// Each distinct text once, and for each node its index among them.
static void put_texts(ks_buffer *out, const char *key, const ks_strings *texts) {
  ks_map places = {0};
  ks_strings distinct = {0};
  ks_html_open(out, key, "{");
  ks_html_open(out, "of", "[");
  KS_EACH (text, *texts) {
    size_t *place = ks_map_at(&places, (ks_key){.first = *text});
    KS_APPEND_ONCE(distinct, place, *text);
    put_element(out, (double)(*place - 1));
  }
  ks_put(out, "]");
  ks_html_open(out, "texts", "[");
  KS_EACH (text, distinct) {
    ks_json_element(out, NULL);
    ks_json_string(out, *text);
  }
  ks_put(out, "]}");
  free(distinct.at);
  ks_map_free(&places);
}

static void put_metric(ks_buffer *out, const ks_profile *tree, const ks_metric *metric) {
  ks_html_open_item(out);
  ks_html_text(out, "name", metric->name);
  ks_html_text(out, "unit", metric->unit);
  ks_html_text(out, "group", metric->group);
  ks_html_open(out, "values", "[");
  KS_EACH (value, tree->values) {
    if (value->metric != metric->name) continue;
    ks_json_element(out, NULL);
    ks_put(out, "[");
    put_element(out, ks_html_node(value->node));
    put_element(out, value->value);
    ks_put(out, "]");
  }
  ks_put(out, "]}");
}

void ks_html_put_nodes(ks_page *page, const char *key, const ks_profile *tree) {
  ks_buffer *out = page->out;
  ks_strings names = {0}, kinds = {0};
  KS_EACH (node, tree->nodes) {
    KS_APPEND(names, ks_name_of(&page->names, node));
    KS_APPEND(kinds, ks_printable(node->kind_name));
  }
  ks_html_open(out, key, "{");
  put_texts(out, "names", &names);
  put_texts(out, "kinds", &kinds);
  put_figures(out, tree);
  ks_html_open(out, "metrics", "[");
  KS_EACH (metric, tree->metrics)
    if (*metric->group) put_metric(out, tree, metric);
  ks_put(out, "]}");
  free(names.at);
  free(kinds.at);
}

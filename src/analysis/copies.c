#include "analysis/copies.h"

#include "analysis/cost.h"
#include "base/intern.h"

#include <string.h>

static bool is_fill(const ks_route *route) {
  return strcmp(route->from_space, "Host") == 0 && ks_is_scalar_label(route->from_label);
}

static ks_direction direction_of(const ks_route *route) {
  const char *from = is_fill(route) ? "scalar fill" : route->from_space;
  return (ks_direction){.name = ks_format("%s -> %s", from, route->to_space),
                        .is_fill = is_fill(route)};
}

static int by_cost(const void *a, const void *b) {
  const ks_direction *left = a, *right = b;
  int order = ks_descending(right->is_fill, left->is_fill);
  return order ? order : ks_descending(left->cost, right->cost);
}

ks_directions ks_copy_directions(const ks_profile *profile) {
  ks_directions directions = {0};
  ks_map places = {0};
  KS_EACH (node, profile->nodes) {
    const ks_route *route = &node->route;
    if (!route->to_space) continue;
    size_t *place =
        ks_map_at(&places, (ks_key){route->from_space, route->to_space, is_fill(route)});
    KS_APPEND_ONCE(directions, place, direction_of(route));
    ks_direction *direction = &directions.at[*place - 1];
    direction->calls += node->is.calls;
    direction->bytes += node->is.bytes;
    direction->cost += ks_cost(node);
  }
  ks_map_free(&places);
  KS_SORT(directions, by_cost);
  return directions;
}

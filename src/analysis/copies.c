#include "analysis/copies.h"

#include "analysis/cost.h"

#include <string.h>

static bool is_fill(const ks_route *route) {
  return strcmp(route->from_space, "Host") == 0 &&
         (strcmp(route->from_label, "Scalar") == 0 || strcmp(route->from_label, "(none)") == 0);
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
    if (!*place) {
      KS_APPEND(directions, (ks_direction){.from_space = route->from_space,
                                           .to_space = route->to_space,
                                           .is_fill = is_fill(route)});
      *place = directions.count;
    }
    ks_direction *direction = &directions.at[*place - 1];
    direction->calls += node->is.calls;
    direction->bytes += node->is.bytes;
    direction->cost += ks_cost(node);
  }
  ks_map_free(&places);
  KS_SORT(directions, by_cost);
  return directions;
}

#include "record/children.h"

#include "record/folding.h"

#include <stdio.h>
#include <stdlib.h>

static uint64_t child_hash(const ks_timer *parent, ks_kind kind, const char *label,
                           const ks_route *route) {
  uint64_t seed = (uintptr_t)parent + kind;
  if (!route) return ks_label_hash(label, seed);
  return ks_label_hash(route->to_label, ks_label_hash(route->from_label, seed));
}

static ks_timer *add_child(ks_timer *parent, ks_kind kind, const char *label,
                           const ks_route *route) {
  if (!route) return ks_recorder_timer(parent, kind, label, NULL);
  char *name;
  if (asprintf(&name, "%s [%s] <- %s [%s]", route->to_label, route->to_space, route->from_label,
               route->from_space) < 0)
    return NULL;
  ks_timer *timer = ks_recorder_timer(parent, kind, name, route);
  free(name);
  return timer;
}

static ks_timer *find_child(ks_hash_table *children, uint64_t hash, const ks_timer *parent,
                            ks_kind kind, const char *label, const ks_route *route, bool on_host) {
  ks_timer *timer;
  for (ks_probe probe = ks_hash_probe(children, hash); (timer = ks_hash_next(&probe));)
    if (timer->parent == parent && timer->kind == kind && KS_GET(timer->on_host) == on_host &&
        (route ? ks_same_route(timer->route, route) : ks_same_label(timer->label, label)))
      break;
  return timer;
}

ks_timer *ks_child_timer(ks_hash_table *children, ks_timer *parent, ks_kind kind, const char *label,
                         const ks_route *route, bool on_host) {
  ks_timer *timer = find_child(children, child_hash(parent, kind, label, route), parent, kind,
                               label, route, on_host);
  if (timer) return timer;

  ks_route folded;
  label = ks_label_folded(label);
  if (route) {
    folded = (ks_route){route->to_space, ks_label_folded(route->to_label), route->from_space,
                        ks_label_folded(route->from_label)};
    route = &folded;
  }
  uint64_t hash = child_hash(parent, kind, label, route);
  if ((timer = find_child(children, hash, parent, kind, label, route, on_host))) return timer;
  timer = add_child(parent, kind, label, route);
  if (timer) KS_SET(timer->on_host, on_host);
  if (timer && ks_hash_add(children, hash, timer)) return timer;
  ks_recorder_drop();
  return NULL;
}

ks_timer *ks_child_proxy(ks_hash_table *children, ks_timer *parent, const ks_timer *other) {
  ks_timer *timer;
  uint64_t hash = ks_hash_mix((uintptr_t)parent, (uintptr_t)other);
  for (ks_probe probe = ks_hash_probe(children, hash); (timer = ks_hash_next(&probe));)
    if (timer->parent == parent && timer->proxy_for == other) return timer;
  timer = ks_recorder_timer(parent, KS_OTHER, "", NULL);
  if (!timer || !ks_hash_add(children, hash, timer)) return NULL;
  timer->proxy_for = other;
  return timer;
}

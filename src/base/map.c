#include "base/map.h"

#include "base/alloc.h"

typedef struct {
  ks_key key;
  size_t value;
} entry;

typedef struct ks_map_block {
  struct ks_map_block *earlier;
  size_t used, room;
  entry entries[];
} block;

static entry *new_entry(ks_map *map) {
  enum { FEWEST = 8, MOST = 4096 };
  block *last = map->latest;
  if (!last || last->used == last->room) {
    size_t room = KS_MIN(KS_MAX(map->table.count, FEWEST), MOST);
    last = ks_zeroed(1, sizeof *last + room * sizeof(entry));
    last->earlier = map->latest;
    last->room = room;
    map->latest = last;
  }
  return &last->entries[last->used++];
}

static uint64_t hash_of(ks_key key) {
  return ks_hash_mix(ks_hash_mix((uintptr_t)key.first, (uintptr_t)key.second), key.number);
}

size_t *ks_map_find(const ks_map *map, ks_key key) {
  entry *found;
  for (ks_probe probe = ks_hash_probe(&map->table, hash_of(key)); (found = ks_hash_next(&probe));)
    if (found->key.first == key.first && found->key.second == key.second &&
        found->key.number == key.number)
      return &found->value;
  return NULL;
}

size_t *ks_map_at(ks_map *map, ks_key key) {
  size_t *value = ks_map_find(map, key);
  if (value) return value;
  entry *added = new_entry(map);
  added->key = key;
  if (!ks_hash_add(&map->table, hash_of(key), added)) ks_out_of_memory();
  return &added->value;
}

void ks_map_free(ks_map *map) {
  for (block *next; map->latest; map->latest = next) {
    next = map->latest->earlier;
    free(map->latest);
  }
  ks_hash_free(&map->table);
}

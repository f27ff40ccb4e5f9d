#include "base/map.h"

#include "base/alloc.h"

typedef struct {
  ks_key key;
  size_t value;
} entry;

static uint64_t hash_of(ks_key key) {
  return ks_hash_mix(ks_hash_mix((uintptr_t)key.first, (uintptr_t)key.second), key.number);
}

size_t *ks_map_find(const ks_map *map, ks_key key) {
  entry *found;
  for (ks_probe probe = ks_table_probe(&map->table, hash_of(key)); (found = ks_table_next(&probe));)
    if (found->key.first == key.first && found->key.second == key.second &&
        found->key.number == key.number)
      return &found->value;
  return NULL;
}

size_t *ks_map_at(ks_map *map, ks_key key) {
  size_t *value = ks_map_find(map, key);
  if (value) return value;
  entry *added = ks_zeroed(1, sizeof *added);
  added->key = key;
  if (!ks_table_add(&map->table, hash_of(key), added)) ks_out_of_memory();
  return &added->value;
}

void ks_map_free(ks_map *map) {
  for (size_t i = 0; map->table.slots && i <= map->table.mask; i++) free(map->table.slots[i].item);
  ks_table_free(&map->table);
}

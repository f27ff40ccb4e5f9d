#include "base/map.h"

#include "base/alloc.h"

typedef struct {
  ks_key key;
  size_t value;
} entry;

size_t *ks_map_at(ks_map *map, ks_key key) {
  uint64_t hash = ks_hash_mix(ks_hash_mix((uintptr_t)key.first, (uintptr_t)key.second), key.number);
  entry *found;
  for (ks_probe probe = ks_table_probe(&map->table, hash); (found = ks_table_next(&probe));)
    if (found->key.first == key.first && found->key.second == key.second &&
        found->key.number == key.number)
      return &found->value;

  found = ks_zeroed(1, sizeof *found);
  found->key = key;
  if (!ks_table_add(&map->table, hash, found)) ks_out_of_memory();
  return &found->value;
}

void ks_map_free(ks_map *map) {
  for (size_t i = 0; map->table.slots && i <= map->table.mask; i++) free(map->table.slots[i].item);
  ks_table_free(&map->table);
}

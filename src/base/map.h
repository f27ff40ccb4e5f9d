// A map from a few words to a number, for code that runs under ks_guarded.
#pragma once

#include "base/hash_table.h"

typedef struct {
  const void *first, *second;
  uint64_t number;
} ks_key;

typedef struct {
  ks_hash_table table;
  struct ks_map_block *latest; // entries never move, and are freed a block at a time
} ks_map;

// The value stored under key, which starts as zero. The pointer lasts as long as the map.
size_t *ks_map_at(ks_map *map, ks_key key) __attribute__((returns_nonnull));
size_t *ks_map_find(const ks_map *map, ks_key key); // or NULL
void ks_map_free(ks_map *map);

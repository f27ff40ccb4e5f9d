// An open-addressing index from hashes to items. The caller owns the items and tells equal ones
// from those that merely share a hash:
//
//   for (ks_probe p = ks_hash_probe(&table, hash); (item = ks_hash_next(&p));)
//     if (is_wanted(item)) return item;
#pragma once

#include "base/compiler.h"

#include <string.h>

typedef struct {
  uint64_t hash;
  void *item; // NULL in an empty slot
} ks_slot;

typedef struct {
  ks_slot *slots;
  size_t count, mask;
} ks_hash_table;

typedef struct {
  const ks_hash_table *table;
  uint64_t hash;
  size_t position;
} ks_probe;

KS_INLINE ks_probe ks_hash_probe(const ks_hash_table *table, uint64_t hash) {
  return (ks_probe){table, hash, hash};
}

KS_INLINE void *ks_hash_next(ks_probe *probe) {
  const ks_hash_table *table = probe->table;
  if (!table->slots) return NULL;
  for (;;) {
    const ks_slot *slot = &table->slots[probe->position++ & table->mask];
    if (!slot->item || slot->hash == probe->hash) return slot->item;
  }
}

// False when out of memory.
bool ks_hash_add(ks_hash_table *table, uint64_t hash, void *item);
// Removes the item that the probe returned last.
void ks_hash_remove(ks_hash_table *table, const ks_probe *probe);
void ks_hash_free(ks_hash_table *table);

KS_INLINE uint64_t ks_hash_mix(uint64_t a, uint64_t b) {
  __extension__ unsigned __int128 product =
      (unsigned __int128)(a ^ 0x9e3779b97f4a7c15u) * (b ^ 0xd1b54a32d192ed03u);
  return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t ks_hash_bytes(const void *bytes, size_t size, uint64_t seed);

static inline uint64_t ks_hash_text(const char *text, uint64_t seed) {
  return ks_hash_bytes(text, strlen(text), seed);
}

// From [0, 1), for random choices.
static inline double ks_hash_fraction(uint64_t hash) { return (double)(hash >> 11) * 0x1p-53; }

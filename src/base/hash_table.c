#include "base/hash_table.h"

#include <stdlib.h>

enum { FIRST_SIZE = 64 };

static void place(ks_hash_table *table, ks_slot slot) {
  size_t position = slot.hash & table->mask;
  while (table->slots[position].item) position = (position + 1) & table->mask;
  table->slots[position] = slot;
  table->count++;
}

static bool grow(ks_hash_table *table) {
  size_t old_size = table->slots ? table->mask + 1 : 0, size = KS_MAX(2 * old_size, FIRST_SIZE);
  ks_hash_table larger = {.slots = calloc(size, sizeof(ks_slot)), .mask = size - 1};
  if (!larger.slots) return false;
  for (size_t i = 0; i < old_size; i++)
    if (table->slots[i].item) place(&larger, table->slots[i]);
  free(table->slots);
  *table = larger;
  return true;
}

bool ks_hash_add(ks_hash_table *table, uint64_t hash, void *item) {
  if ((!table->slots || 2 * table->count > table->mask) && !grow(table)) return false;
  place(table, (ks_slot){hash, item});
  return true;
}

// Later items move back into the gap, so a table that churns collects no tombstones.
void ks_hash_remove(ks_hash_table *table, const ks_probe *probe) {
  size_t mask = table->mask, gap = (probe->position - 1) & mask;
  for (size_t next = (gap + 1) & mask; table->slots[next].item; next = (next + 1) & mask) {
    size_t from_home = (next - table->slots[next].hash) & mask;
    if (from_home < ((next - gap) & mask)) continue;
    table->slots[gap] = table->slots[next];
    gap = next;
  }
  table->slots[gap].item = NULL;
  table->count--;
}

void ks_hash_free(ks_hash_table *table) {
  free(table->slots);
  *table = (ks_hash_table){0};
}

static uint64_t word_at(const unsigned char *bytes, size_t size) {
  uint64_t word = 0;
  memcpy(&word, bytes, size);
  return word;
}

uint64_t ks_hash_bytes(const void *bytes, size_t size, uint64_t seed) {
  const unsigned char *at = bytes, *end = at + size;
  uint64_t hash = seed + size;
  for (; end - at > 16; at += 16) hash = ks_hash_mix(word_at(at, 8), word_at(at + 8, 8) ^ hash);

  // The tail is read as two overlapping words, which needs no loop and never leaves the text.
  uint64_t first = 0, last = 0;
  if (size >= 8) {
    first = word_at(end - KS_MIN(size, 16), 8);
    last = word_at(end - 8, 8);
  } else if (size >= 4) {
    first = word_at(at, 4) << 32 | word_at(end - 4, 4);
  } else if (size > 0) {
    first = (uint64_t)at[0] << 16 | (uint64_t)at[size / 2] << 8 | end[-1];
  }
  return ks_hash_mix(ks_hash_mix(first, last ^ hash), size);
}

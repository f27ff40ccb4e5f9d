#include "sources/heap/blocks.h"

#include "base/spinlock.h"

#include <errno.h>
#include <sys/mman.h>

enum { SHARDS = 256, FIRST_SLOTS = 512, MOST_SLOTS = 1 << 24, NEIGHBOURHOOD_BITS = 20 };

// Open addressing with the blocks in the slots, so that a block costs no allocation.
typedef struct {
  ks_heap_block *slots;
  size_t count, room;
} block_table;

typedef struct {
  _Alignas(64) ks_spinlock lock;
  block_table table;
} shard;

static shard shards[SHARDS];
static _Atomic size_t slots_in_use;

// Allocators give each thread its own stretch of addresses, so threads seldom share a shard.
static shard *shard_of(const void *address) {
  return &shards[ks_hash_mix((uintptr_t)address >> NEIGHBOURHOOD_BITS, 0) % SHARDS];
}

static size_t home_of(const block_table *table, const void *address) {
  return ks_hash_mix((uintptr_t)address, 0) & (table->room - 1);
}

// The slot that has this address, or else the empty one where it belongs.
static ks_heap_block *slot_for(const block_table *table, const void *address) {
  size_t at = home_of(table, address);
  while (table->slots[at].address && table->slots[at].address != address)
    at = (at + 1) & (table->room - 1);
  return &table->slots[at];
}

static void release(const block_table *table) {
  if (table->slots) munmap(table->slots, table->room * sizeof *table->slots);
  slots_in_use -= table->room;
}

static KS_NOINLINE bool grow(block_table *table) {
  block_table larger = {.count = table->count, .room = KS_MAX(2 * table->room, FIRST_SLOTS)};
  if (slots_in_use + larger.room - table->room > MOST_SLOTS) return false;
  int program_errno = errno;
  larger.slots = mmap(NULL, larger.room * sizeof *larger.slots, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  errno = program_errno;
  if (larger.slots == MAP_FAILED) return false;
  slots_in_use += larger.room;
  for (size_t i = 0; i < table->room; i++)
    if (table->slots[i].address) *slot_for(&larger, table->slots[i].address) = table->slots[i];
  release(table);
  *table = larger;
  return true;
}

bool ks_heap_blocks_add(const ks_heap_block *block) {
  shard *own = shard_of(block->address);
  ks_spin_lock(&own->lock);
  bool has_room = own->table.count < own->table.room / 2 || grow(&own->table);
  if (has_room) {
    ks_heap_block *slot = slot_for(&own->table, block->address);
    own->table.count += !slot->address; // or else its free went straight to the allocator
    *slot = *block;
  }
  ks_spin_unlock(&own->lock);
  return has_room;
}

// Later blocks move back into the gap, which leaves no tombstones.
static void vacate(block_table *table, size_t gap) {
  size_t mask = table->room - 1;
  for (size_t at = (gap + 1) & mask; table->slots[at].address; at = (at + 1) & mask) {
    if (((at - home_of(table, table->slots[at].address)) & mask) < ((at - gap) & mask)) continue;
    table->slots[gap] = table->slots[at];
    gap = at;
  }
  table->slots[gap].address = NULL;
  table->count--;
}

bool ks_heap_blocks_remove(const void *address, ks_heap_block *removed) {
  shard *own = shard_of(address);
  ks_spin_lock(&own->lock);
  ks_heap_block *slot = own->table.count ? slot_for(&own->table, address) : NULL;
  bool is_known = slot && slot->address;
  if (is_known) {
    *removed = *slot;
    vacate(&own->table, (size_t)(slot - own->table.slots));
  }
  ks_spin_unlock(&own->lock);
  return is_known;
}

void ks_heap_blocks_drain(void (*visit)(const ks_heap_block *block, void *context), void *context) {
  for (shard *each = shards; each < shards + SHARDS; each++) {
    ks_spin_lock(&each->lock);
    block_table table = each->table;
    each->table = (block_table){0};
    ks_spin_unlock(&each->lock);
    for (size_t i = 0; i < table.room; i++)
      if (table.slots[i].address) visit(&table.slots[i], context);
    release(&table);
  }
}

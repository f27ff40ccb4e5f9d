#include "record/ledger.h"

#include "base/spinlock.h"
#include "record/folding.h"
#include "record/frames.h"
#include "record/state.h"

#include <stdlib.h>

// Readers need only the sites, so blocks stay out of the arena.
typedef struct block {
  const void *pointer;
  uint64_t bytes;
  union {
    ks_site *site;
    struct block *next_spare;
  };
} block;

// One lock for all spaces, since an exact peak needs one order of events.
static ks_spinlock lock;
static ks_hash_table spaces, sites, blocks;
static ks_space_account *latest_space;
static ks_site **likely_site = &(ks_site *){NULL};
static block *spare_blocks;
static uint64_t live_in_all_spaces;
static _Atomic uint64_t allocations_in_all_spaces;

static KS_NOINLINE ks_space_account *look_up_space(const char *name) {
  uint64_t hash = ks_hash_text(name, 0);
  ks_space_account *space;
  for (ks_probe probe = ks_hash_probe(&spaces, hash); (space = ks_hash_next(&probe));)
    if (strcmp(space->name, name) == 0) return latest_space = space;

  space = ks_recorder_take(sizeof *space);
  if (!space || !(space->name = ks_recorder_text(name)) || !ks_hash_add(&spaces, hash, space))
    return NULL;
  KS_RECORD_ITEM(spaces, space);
  return latest_space = space;
}

KS_INLINE bool is_site(const ks_site *site, const ks_space_account *space, const ks_timer *timer,
                       const char *label) {
  return site->timer == timer && site->space == space && ks_same_label(site->label, label);
}

static uint64_t site_hash(const ks_space_account *space, const ks_timer *timer, const char *label) {
  return ks_label_hash(label, (uintptr_t)timer ^ (uintptr_t)space << 16);
}

static ks_site *find_site(const ks_space_account *space, const ks_timer *timer, const char *label) {
  ks_site *site;
  for (ks_probe probe = ks_hash_probe(&sites, site_hash(space, timer, label));
       (site = ks_hash_next(&probe));)
    if (is_site(site, space, timer, label)) break;
  return site;
}

static KS_NOINLINE ks_site *look_up_site(ks_space_account *space, const ks_timer *timer,
                                         const char *label) {
  ks_site *site = find_site(space, timer, label);
  if (!site) site = find_site(space, timer, label = ks_label_folded(label));
  if (site) return site;

  site = ks_recorder_take(sizeof *site);
  if (!site || !(site->label = ks_recorder_text(label)) ||
      !ks_hash_add(&sites, site_hash(space, timer, label), site))
    return NULL;
  site->space = space;
  site->timer = timer;
  KS_RECORD_ITEM(sites, site);
  return site;
}

static ks_site *site_for(ks_space_account *space, const ks_timer *timer, const char *label) {
  ks_site *site = *likely_site;
  if (!site || !is_site(site, space, timer, label))
    *likely_site = site = look_up_site(space, timer, label);
  if (site) likely_site = &site->likely_next;
  return site;
}

static void double_timeline_steps(ks_space_account *space) {
  uint32_t last = KS_GET(space->last_step);
  for (uint32_t step = 0; step <= last; step += 2) {
    uint64_t first = KS_GET(space->timeline[step]);
    uint64_t second = step < last ? KS_GET(space->timeline[step + 1]) : KS_GET(space->live);
    KS_SET(space->timeline[step / 2], KS_MAX(first, second));
  }
  KS_SET(space->last_step, last / 2);
  KS_ADD(space->step_shift, 1);
}

static KS_NOINLINE void advance_timeline(ks_space_account *space, uint64_t now) {
  uint64_t origin = ks_recorder.header->origin.ticks, elapsed = ks_ticks_between(origin, now);
  while (elapsed >> KS_GET(space->step_shift) >= KS_TIMELINE_STEPS) double_timeline_steps(space);
  uint32_t shift = KS_GET(space->step_shift), step = KS_GET(space->last_step);
  while (step < elapsed >> shift) KS_SET(space->timeline[++step], KS_GET(space->live));
  KS_SET(space->last_step, step);
  space->step_end = origin + ((uint64_t)(step + 1) << shift);
}

// Most blocks are too small to show in a timeline, so the clock is read only when they add up.
KS_INLINE void keep_time(ks_space_account *space, uint64_t bytes) {
  space->untimed_bytes += bytes;
  if (space->untimed_bytes <= KS_GET(space->peak) / KS_TIMELINE_STEPS) return;
  space->untimed_bytes = 0;
  uint64_t now = ks_clock_ticks();
  if (now >= space->step_end) advance_timeline(space, now);
}

// Amounts wrap round to subtract.
KS_INLINE void change_site(ks_site *site, uint64_t bytes, uint64_t block_count) {
  uint64_t peak_number = KS_GET(site->space->peak_number);
  if (KS_GET(site->peak_number) != peak_number) {
    KS_SET(site->bytes_at_peak, KS_GET(site->bytes));
    KS_SET(site->blocks_at_peak, KS_GET(site->blocks));
    KS_SET(site->peak_number, peak_number);
  }
  KS_ADD(site->bytes, bytes);
  KS_ADD(site->blocks, block_count);
  KS_ADD(site->space->live, bytes);
  live_in_all_spaces += bytes;
}

static uint64_t block_hash(const ks_space_account *space, const void *pointer) {
  return ks_hash_mix((uintptr_t)space, (uintptr_t)pointer);
}

static block *find_block(ks_probe *probe, const ks_space_account *space, const void *pointer) {
  block *found;
  while ((found = ks_hash_next(probe)))
    if (found->pointer == pointer && found->site->space == space) break;
  return found;
}

static void keep_spare(block *unused) {
  unused->next_spare = spare_blocks;
  spare_blocks = unused;
}

// A resize made the peak if a block of the same label goes before anything else is allocated.
static void look_for_resize(ks_space_account *space, const block *released) {
  if (!space->peak_block || KS_GET(space->peak_site)->label != released->site->label) return;
  if (space->peak_block != released->pointer) KS_SET(space->replaced_at_peak, released->bytes);
  space->peak_block = NULL;
}

static void release(ks_timer *timer, block *released, const ks_probe *probe) {
  ks_site *site = released->site;
  change_site(site, -released->bytes, -(uint64_t)1);
  look_for_resize(site->space, released);
  KS_ADD(site->freed_bytes, released->bytes);
  KS_ADD(site->freed_blocks, 1);
  KS_ADD(timer->freed, released->bytes);
  ks_hash_remove(&blocks, probe);
  keep_spare(released);
}

static bool allocate(ks_timer *timer, ks_site *site, const ks_memory_event *event, uint64_t hash) {
  block *added = spare_blocks ? spare_blocks : calloc(1, sizeof *added);
  if (!added) return false;
  spare_blocks = added->next_spare;
  if (!ks_hash_add(&blocks, hash, added)) {
    keep_spare(added);
    return false;
  }
  *added = (block){.pointer = event->pointer, .bytes = event->bytes, .site = site};
  change_site(site, event->bytes, 1);

  ks_space_account *space = site->space;
  KS_ADD(allocations_in_all_spaces, 1);
  KS_ADD(space->allocations, 1);
  KS_ADD(space->allocated, event->bytes);
  space->peak_block = NULL;
  if (KS_GET(space->live) > KS_GET(space->peak)) {
    space->peak_block = event->pointer;
    KS_SET(space->peak_site, site);
    KS_SET(space->replaced_at_peak, 0);
    KS_SET(space->peak, KS_GET(space->live));
    KS_SET(space->peak_timer, timer);
    KS_ADD(space->peak_number, 1);
  }
  KS_ADD(timer->allocations, 1);
  KS_ADD(timer->allocated, event->bytes);
  if (live_in_all_spaces > KS_GET(timer->peak)) KS_SET(timer->peak, live_in_all_spaces);
  return true;
}

// Blocks are matched by space and pointer alone: a release may carry another label or size, or be
// of a block from before the library was loaded.
static bool account(ks_timer *timer, ks_memory_event *event) {
  ks_space_account *space = latest_space;
  if (!space || !ks_same_text(space->name, event->space)) space = look_up_space(event->space);
  if (!space) return false;
  if (!event->pointer) return true;

  uint64_t hash = block_hash(space, event->pointer);
  ks_probe probe = ks_hash_probe(&blocks, hash);
  block *known = find_block(&probe, space, event->pointer);
  keep_time(space, event->bytes + (known ? known->bytes : 0));
  if (event->is_release) {
    if (known) release(timer, known, &probe);
    event->is_counted = known;
    return true;
  }

  ks_site *site = site_for(space, timer, ks_recorder.keeps_no_tree ? "" : event->label);
  if (known && known->site == site && known->bytes == event->bytes) return true; // announced twice
  if (known) release(timer, known, &probe); // its release was never announced
  if (!site || !allocate(timer, site, event, hash)) return false;
  event->is_counted = true;
  event->site = site;
  _Atomic uint64_t *step = &space->timeline[KS_GET(space->last_step)];
  if (KS_GET(space->live) > KS_GET(*step)) KS_SET(*step, KS_GET(space->live));
  return true;
}

// The first allocations, and then ever fewer, at uneven steps that no loop can fall in with.
static uint64_t allocations_to_sample(ks_site *site) {
  uint64_t made = KS_GET(site->blocks) + KS_GET(site->freed_blocks),
           count = made - site->sampled_blocks;
  if (KS_LIKELY(count * 8 <= site->sampled_blocks) || ks_hash_mix(made, 0) % KS_MIN(count, 4))
    return 0;
  site->sampled_blocks = made;
  return count;
}

void ks_ledger_record(ks_thread *thread, ks_memory_event *event) {
  ks_spin_lock(&lock);
  bool recorded = account(thread->top, event);
  if (event->is_counted) {
    event->live = KS_GET(latest_space->live);
    event->peak = KS_GET(latest_space->peak);
  }
  uint64_t sampled =
      event->site && ks_recorder.site_sampler.allocation ? allocations_to_sample(event->site) : 0;
  ks_spin_unlock(&lock);
  if (sampled) ks_recorder.site_sampler.allocation(event->site, sampled, event->bytes);
  if (!recorded) ks_recorder_drop();
  KS_NOTIFY(memory, event);
}

// Kokkos reports the address of a View's header, and the size of the data after it.
ks_extent ks_ledger_extent_at(uintptr_t address) {
  enum { VIEW_HEADER = 128 };
  const block *below = NULL;
  uintptr_t above = UINTPTR_MAX;
  ks_spin_lock(&lock);
  for (size_t i = 0; blocks.slots && i <= blocks.mask; i++) {
    const block *live = blocks.slots[i].item;
    if (!live) continue;
    if ((uintptr_t)live->pointer > address)
      above = KS_MIN(above, (uintptr_t)live->pointer);
    else if (!below || (uintptr_t)live->pointer > (uintptr_t)below->pointer)
      below = live;
  }
  uintptr_t start = below ? (uintptr_t)below->pointer : 0;
  uintptr_t end = below ? KS_MIN(start + below->bytes + VIEW_HEADER, above) : 0;
  ks_extent found = {end, above - end, &allocations_in_all_spaces, 0, NULL};
  if (address < end)
    found = (ks_extent){start, end - start, &below->site->freed_blocks, 0, below->site};
  found.count = KS_GET(*found.counter);
  ks_spin_unlock(&lock);
  return found;
}

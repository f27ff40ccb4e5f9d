#include "gpu/launches.h"

#include "base/spinlock.h"

#include <sys/mman.h>
#include <unistd.h>

static ks_spinlock lock;
static ks_launch ring[KS_REMEMBERED_LAUNCHES];
// Positions count on through each round.
static uint64_t launch_count, likely_next, first_unsettled, after_last_resolved;
static _Atomic uint64_t awaited;

static ks_launch *launch_at(uint64_t position) { return &ring[position % KS_REMEMBERED_LAUNCHES]; }
static uint64_t oldest_position(void) {
  return launch_count - KS_MIN(launch_count, KS_REMEMBERED_LAUNCHES);
}

void ks_launches_add(const ks_launch *launch) {
  ks_spin_lock(&lock);
  uint64_t position = launch_count++, oldest = oldest_position();
  KS_ADD(awaited, (uint64_t)launch->is_awaited - (oldest && launch_at(position)->is_awaited));
  // Another thread may have drawn its id later and got here first.
  for (; position > oldest && launch->correlation < launch_at(position - 1)->correlation;
       position--)
    *launch_at(position) = *launch_at(position - 1);
  *launch_at(position) = *launch;
  KS_ADD(ks_recorder_devices()->launches, launch->is_unresolved);
  ks_spin_unlock(&lock);
  __builtin_prefetch(launch_at(position + 2), 1);
}

static bool is_at(uint64_t position, uint64_t correlation) {
  return position >= oldest_position() && position < launch_count &&
         launch_at(position)->correlation == correlation;
}

static uint64_t position_of(uint64_t correlation) {
  if (is_at(launch_count - 1, correlation)) return launch_count - 1;
  uint64_t low = oldest_position(), high = launch_count;
  if (is_at(likely_next, correlation)) low = high = likely_next;
  while (low < high) {
    uint64_t middle = low + (high - low) / 2;
    if (launch_at(middle)->correlation < correlation)
      low = middle + 1;
    else
      high = middle;
  }
  likely_next = low + 1;
  return low;
}

static uint64_t held;

ks_launch *ks_launches_hold(uint64_t correlation) {
  ks_spin_lock(&lock);
  held = position_of(correlation);
  if (is_at(held, correlation)) return launch_at(held);
  ks_spin_unlock(&lock);
  return NULL;
}

void ks_launches_release(void) { ks_spin_unlock(&lock); }

void ks_launch_resolve(ks_launch *launch) {
  KS_ADD(ks_recorder_devices()->resolved, launch->is_unresolved);
  KS_ADD(awaited, -(uint64_t)launch->is_awaited);
  launch->is_unresolved = launch->is_awaited = false;
  if (launch->end) after_last_resolved = KS_MAX(after_last_resolved, held + 1);
}

uint64_t ks_device_awaited(void) { return KS_GET(awaited); }

void ks_device_give_up(void) {
  ks_spin_lock(&lock);
  for (uint64_t position = launch_count; KS_GET(awaited) && position-- > oldest_position();) {
    KS_ADD(awaited, -(uint64_t)launch_at(position)->is_awaited);
    launch_at(position)->is_awaited = false;
  }
  ks_spin_unlock(&lock);
}

// A copy may have no record, as between two places on the host: later records show that none will
// come. A kernel's may be lost, which must not hold up the rest until the ring comes round.
static bool must_wait(uint64_t position) {
  const ks_launch *launch = launch_at(position);
  if (position + 1 == launch_count) return true; // its call may not have returned
  if (launch_count - position > KS_REMEMBERED_LAUNCHES / 4) return false;
  return launch->is_awaited ||
         (!launch->is_estimated && !launch->has_no_work && position >= after_last_resolved);
}

size_t ks_launches_to_settle(ks_launch *copies, size_t most, bool is_last) {
  ks_spin_lock(&lock);
  first_unsettled = KS_MAX(first_unsettled, oldest_position());
  size_t count = 0;
  for (uint64_t position = first_unsettled;
       count < most && position < launch_count && (is_last || !must_wait(position)); position++)
    copies[count++] = *launch_at(position);
  ks_spin_unlock(&lock);
  return count;
}

// The ring's pages are mapped as it fills, and a fault costs the launching thread dozens of
// launches.
void ks_launches_prepare(void) {
  enum { STEP = 256, POPULATE_WRITE = 23 }; // Linux 5.14; before, the launching thread pays
  static uint64_t prepared;
  ks_spin_lock(&lock);
  uint64_t first = prepared, end = prepared = KS_MIN(8 * launch_count, KS_REMEMBERED_LAUNCHES - 1);
  ks_spin_unlock(&lock);
  // In steps, since the program cannot map or unmap memory meanwhile.
  for (; first < end; first += STEP) {
    uintptr_t start = (uintptr_t)&ring[first] & -(uintptr_t)getpagesize();
    madvise((void *)start, (uintptr_t)&ring[KS_MIN(first + STEP, end)] - start, POPULATE_WRITE);
  }
}

void ks_launches_settled(size_t count, size_t resolved) {
  ks_spin_lock(&lock);
  first_unsettled += count;
  KS_ADD(ks_recorder_devices()->resolved, resolved);
  ks_spin_unlock(&lock);
}

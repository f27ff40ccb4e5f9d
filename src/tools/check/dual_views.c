// DualViews that are modified on both sides with no sync between. Events alone give only a
// suspicion: nothing but the label ties the two sides, labels repeat, and clear_sync_state sends no
// event. So the DualViews' own flags, which are Views on the host, have the last word.
#include "tools/check/checks.h"

#include "base/text.h"

#include <pthread.h>
#include <sys/uio.h>
#include <unistd.h>

enum { HOST_SIDE = 1, DEVICE_SIDE = 2, MOST_TRACKED = 1 << 16, HEADER = 128, AMD_HEADER = 256 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
// From the hash of a label to its modified sides, which stand in the place of the item.
static ks_hash_table modified;
static ks_hash_table flag_blocks; // the live ones
static bool has_lost_flags;
static _Atomic size_t header_size = HEADER;

// The host's side is usually a mirror of the device's.
static uint64_t hash_of_label(const char *label) {
  return ks_hash_bytes(label,
                       strlen(label) - (ks_ends_with(label, "_mirror") ? strlen("_mirror") : 0), 0);
}

static uintptr_t take_out(ks_hash_table *table, uint64_t hash) {
  ks_probe probe = ks_hash_probe(table, hash);
  void *item = ks_hash_next(&probe);
  if (item) ks_hash_remove(table, &probe);
  return (uintptr_t)item;
}

static bool put_in(ks_hash_table *table, uint64_t hash, uintptr_t item) {
  return table->count < MOST_TRACKED && ks_hash_add(table, hash, (void *)item);
}

void ks_dual_views_note_memory(const ks_memory_event *event) {
  if (ks_starts_with(event->space, "HIP")) KS_SET(header_size, AMD_HEADER);
  if (!event->is_counted) return;
  bool is_flags = strcmp(event->label, "DualView::modified_flags") == 0;
  if (!is_flags && !event->is_release) return;
  uintptr_t block = (uintptr_t)event->pointer;
  pthread_mutex_lock(&lock);
  if (!is_flags) {
    // With flags to consult, it is better to keep a suspicion that may be of a namesake.
    if (modified.count && !flag_blocks.count) take_out(&modified, hash_of_label(event->label));
  } else if (event->is_release) {
    take_out(&flag_blocks, ks_hash_mix(block, 0));
  } else {
    has_lost_flags |= !put_in(&flag_blocks, ks_hash_mix(block, 0), block);
  }
  pthread_mutex_unlock(&lock);
}

// Through the operating system, so that a wrong address is an error and not a crash.
static bool is_known_consistent(char *block) {
  unsigned flags[2];
  struct iovec to = {flags, sizeof flags}, from = {block + KS_GET(header_size), sizeof flags};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == sizeof flags && !(flags[0] && flags[1]);
}

static bool flags_rule_out_conflict(void) {
  if (!flag_blocks.count || has_lost_flags) return false;
  for (size_t i = 0; i <= flag_blocks.mask; i++)
    if (flag_blocks.slots[i].item && !is_known_consistent(flag_blocks.slots[i].item)) return false;
  return true;
}

void ks_dual_views_check(const ks_event *event) {
  const ks_timer *timer = event->timer;
  if (timer->kind != KS_MODIFY && timer->kind != KS_SYNC) return;
  uint64_t hash = hash_of_label(timer->label);
  uintptr_t side = event->device ? DEVICE_SIDE : HOST_SIDE;
  pthread_mutex_lock(&lock);
  uintptr_t before = take_out(&modified, hash);
  bool is_modify = timer->kind == KS_MODIFY;
  bool is_fault = is_modify && before && before != side && !flags_rule_out_conflict();
  if (is_modify) put_in(&modified, hash, side);
  pthread_mutex_unlock(&lock);
  if (is_fault)
    ks_fault_report((ks_fault){KS_WARN_CHECK_DUAL_VIEW, timer->label, timer->parent, 1});
}

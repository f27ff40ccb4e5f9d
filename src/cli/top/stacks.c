#include "cli/top/stacks.h"

#include "profile/snapshot.h"

#include <math.h>

typedef struct {
  const ks_timer *timer;
  uint64_t start;
} opening;

typedef KS_ARRAY(opening) openings;

// A parent lies before its children, which rules out a cycle in a damaged arena.
static const ks_timer *parent_of(ks_arena_view view, const ks_timer *timer) {
  const ks_timer *parent = KS_FOLLOW(view, ks_timer, timer->parent);
  return (uintptr_t)parent < (uintptr_t)timer ? parent : NULL;
}

// For each thread, the open frame that began last. A busy thread moves on while it is read, so
// several siblings may seem open, and this still gives one place where it has been.
static openings innermost_frames(ks_arena_view view) {
  const size_t no_thread = SIZE_MAX;
  openings threads = {0};
  KS_ARRAY(size_t) thread_of_timer = {0};
  KS_EACH_LISTED (ks_timer, timer, view, timers) {
    const ks_timer *parent = parent_of(view, timer);
    size_t thread = no_thread;
    if (parent && parent->number < thread_of_timer.count) {
      thread = thread_of_timer.at[parent->number];
    } else if (!timer->parent && timer->kind == KS_OTHER) {
      thread = threads.count;
      KS_APPEND(threads, (opening){0});
    }
    if (ks_kind_is(timer->kind, KS_OVERLAPS)) thread = no_thread;
    KS_APPEND(thread_of_timer, thread);
    uint64_t start = KS_GET(timer->start);
    if (start && thread != no_thread && start >= threads.at[thread].start)
      threads.at[thread] = (opening){timer, start};
  }
  free(thread_of_timer.at);
  return threads;
}

// The innermost first.
static openings path_to(ks_arena_view view, opening innermost) {
  openings path = {0};
  if (!innermost.timer) return path;
  KS_APPEND(path, innermost);
  for (const ks_timer *timer = innermost.timer; (timer = parent_of(view, timer));) {
    if (timer->kind == KS_OTHER) continue;
    // A frame began no later than the one inside it, even if it has ended or begun again since.
    uint64_t start = KS_GET(timer->start), inner = path.at[path.count - 1].start;
    KS_APPEND(path, (opening){timer, start ? KS_MIN(start, inner) : inner});
  }
  return path;
}

static uint32_t node_for(ks_profile *profile, ks_arena_view view, const openings *path) {
  uint32_t node = KS_NO_NODE;
  for (size_t i = path->count; i-- > 0;)
    node = ks_snapshot_node(profile, node, view, path->at[i].timer);
  return node;
}

static ks_stack_group *group_at(ks_stacks *stacks, const ks_profile *profile, uint32_t node,
                                bool has_finalized) {
  size_t *place =
      ks_map_at(&stacks->by_innermost, (ks_key){.number = (uint64_t)node << 1 | has_finalized});
  if (!*place) {
    ks_stack_group group = {.has_finalized = has_finalized};
    for (; node != KS_NO_NODE; node = profile->nodes.at[node].parent)
      KS_APPEND(group.frames, (ks_open_frame){node, INFINITY, 0});
    KS_APPEND(stacks->groups, group);
    *place = stacks->groups.count;
  }
  return &stacks->groups.at[*place - 1];
}

void ks_stacks_add(ks_stacks *stacks, ks_profile *profile, ks_arena_view view, int owner) {
  openings threads = innermost_frames(view);
  if (!threads.count) KS_APPEND(threads, (opening){0});
  ks_moment now = ks_clock_moment();
  double tick_length = ks_clock_tick_length(view.header->origin, now);
  bool has_finalized = KS_GET(view.header->finalize_date) > 0;
  KS_EACH (thread, threads) {
    // An idle thread other than the first may well have exited.
    if (!thread->timer && thread > threads.at) continue;
    openings path = path_to(view, *thread);
    ks_stack_group *group =
        group_at(stacks, profile, node_for(profile, view, &path), has_finalized);
    if (!group->threads++) group->thread_number = thread - threads.at;
    ks_ranks_include(&group->owners, owner);
    for (size_t i = 0; i < path.count; i++) {
      double age = (double)(now.ticks - KS_MIN(now.ticks, path.at[i].start)) * tick_length;
      ks_open_frame *frame = &group->frames.at[i];
      *frame = (ks_open_frame){frame->node, fmin(frame->shortest, age), fmax(frame->longest, age)};
    }
    free(path.at);
  }
  free(threads.at);
}

static int by_rarity(const void *a, const void *b) {
  const ks_stack_group *left = a, *right = b;
  int order = ks_descending((double)right->threads, (double)left->threads);
  if (!order) order = ks_descending(ks_ranks_first(&right->owners), ks_ranks_first(&left->owners));
  return order ? order : ks_descending((double)right->thread_number, (double)left->thread_number);
}

void ks_stacks_sort(ks_stacks *stacks) { KS_SORT(stacks->groups, by_rarity); }

void ks_stacks_free(ks_stacks *stacks) {
  KS_EACH (group, stacks->groups) {
    free(group->frames.at);
    free(group->owners.spans.at);
  }
  free(stacks->groups.at);
  ks_map_free(&stacks->by_innermost);
}

#include "sources/openmp/stack.h"

#include "sources/openmp/places.h"
#include "toolkit/source_frames.h"

#include <pthread.h>
#include <stdlib.h>

KS_FAST_THREAD_LOCAL ks_omp_stack *ks_omp_own_stack;

// The recorder passes the record of a finished thread on to a new one, and its stack goes with it.
static ks_omp_stack *find_or_add_stack(ks_thread *thread) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static ks_omp_stack *all;
  pthread_mutex_lock(&lock);
  ks_omp_stack *stack = all;
  while (stack && stack->thread != thread) stack = stack->next;
  if (!stack && (stack = calloc(1, sizeof *stack))) {
    stack->thread = thread;
    stack->top = &stack->bottom;
    stack->next = all;
    all = stack;
  }
  pthread_mutex_unlock(&lock);
  return stack;
}

ks_omp_stack *ks_omp_stack_of(ks_thread *thread) {
  ks_omp_stack *stack = ks_omp_own_stack;
  if (KS_LIKELY(stack && stack->thread == thread)) return stack;
  stack = find_or_add_stack(thread);
  if (stack && stack->bottom.above) ks_omp_pop(stack, stack->bottom.above);
  return ks_omp_own_stack = stack;
}

static ks_omp_site *find_or_add_site(ks_omp_stack *stack, ks_omp_construct construct,
                                     const void *address) {
  ks_omp_site *site;
  uint64_t hash = ks_hash_mix((uintptr_t)address, construct);
  for (ks_probe probe = ks_hash_probe(&stack->sites, hash); (site = ks_hash_next(&probe));)
    if (site->address == address && site->construct == construct) return site;
  site = malloc(sizeof *site);
  if (site) *site = (ks_omp_site){construct, address, ks_omp_label(construct, address), NULL};
  if (site && ks_hash_add(&stack->sites, hash, site)) return site;
  free(site);
  return NULL;
}

ks_omp_site *ks_omp_site_at(ks_omp_stack *stack, ks_omp_construct construct, const void *address) {
  ks_omp_site *site = address ? find_or_add_site(stack, construct, address) : NULL;
  if (site && site->label) return site;
  const ks_omp_site *outer = stack->top->site;
  site = find_or_add_site(stack, construct, outer ? outer->address : NULL);
  return site && site->label ? site : NULL;
}

ks_omp_entry *ks_omp_push(ks_omp_stack *stack, ks_omp_construct construct, const void *address) {
  ks_omp_entry *below = stack->top;
  if (!below->above) below->above = calloc(1, sizeof *below);
  ks_omp_entry *entry = below->above;
  ks_omp_site *site = entry && !stack->lost ? ks_omp_site_at(stack, construct, address) : NULL;
  if (!site) {
    ks_recorder_drop();
    return NULL;
  }
  entry->below = below;
  entry->family = ks_omp_constructs[construct].family;
  entry->site = site;
  entry->timer = entry->proxy = NULL;
  entry->task = entry->interrupted_task = NULL;
  entry->program_invokes = below->program_invokes;
  entry->worker_count = 0;
  return stack->top = entry;
}

void ks_omp_open_frame(ks_omp_stack *stack, ks_omp_entry *entry) {
  ks_omp_site *site = entry->site;
  if (site->open) {
    ks_timer_count(site->open, 0); // the frame that is open has its time
    return;
  }
  entry->timer = ks_source_begin(stack->thread, KS_OMP, site->label);
  if (ks_omp_constructs[site->construct].folds) site->open = entry->timer;
}

// The program may have popped a Kokkos region from beneath the frame.
static bool is_open(const ks_thread *thread, const ks_timer *timer) {
  const ks_timer *open = thread->top;
  while (open && open != timer) open = open->parent;
  return open;
}

static void pop_top(ks_omp_stack *stack) {
  ks_omp_entry *entry = stack->top;
  if (entry->timer) {
    entry->site->open = NULL;
    if (is_open(stack->thread, entry->timer)) ks_frame_end(stack->thread, (uintptr_t)entry->timer);
  }
  if (entry->proxy) ks_frames_leave(stack->thread, entry->proxy);
  stack->top = entry->below;
  if (stack->top == &stack->bottom) KS_SET(stack->team, NULL);
}

void ks_omp_pop(ks_omp_stack *stack, const ks_omp_entry *entry) {
  bool is_shared = KS_GET(stack->team);
  if (is_shared) ks_spin_lock(&stack->lock);
  while (stack->top != entry->below) pop_top(stack);
  if (is_shared) ks_spin_unlock(&stack->lock);
}

ks_omp_entry *ks_omp_find(ks_omp_stack *stack, ks_omp_family family, const ks_omp_task *task) {
  for (ks_omp_entry *entry = stack->top; entry->below; entry = entry->below) {
    if (entry->family == family && entry->task == task) return entry;
    if (entry->family == KS_OMP_MEMBERS && family != KS_OMP_TEAMS) break;
  }
  return NULL;
}

#include "profile/resolve.h"

#include "base/intern.h"
#include "base/text.h"
#include "profile/resolved_frames.h"

// A stack that holds less than this share of all samples loses its lines and its rare callers.
#define LEAST_SHARE 2e-4

// What a raw stack comes to, once the frames that are not the user's are folded.
typedef struct {
  uint32_t users;                  // the user's frames, in the new table
  const ks_resolved_frame *callee; // what the last of them called
  uint32_t launch; // the user's frames as far as Kokkos, if Kokkos has called back; else KS_NO_ROW
  bool is_in_kokkos;
  bool is_in_pool; // its thread was started by a threading runtime
  bool is_idle, is_in_kscope;
} folded;

typedef struct {
  ks_profile *profile;
  ks_profile resolved; // only its tables
  folded *stacks;
} resolver;

static uint32_t with_frame(ks_profile *profile, uint32_t caller, ks_locations_row location) {
  return KS_ADD_ROW(profile, stacks, caller,
                    ks_row_add(&profile->tables, KS_TABLE_locations, &location));
}

static bool is_counting(const ks_resolved_frame *frame) {
  return frame && ks_counts_references(frame->location.function);
}

// Dropping the last reference leads on to freeing the View, which is another matter.
static const ks_resolved_frame *callee_in_kokkos(const ks_resolved_frame *callee,
                                                 const ks_resolved_frame *frame) {
  const char *name = frame->location.function;
  if (is_counting(callee)) return frame->is_inlined || strstr(name, "atomic") ? callee : NULL;
  return !callee && (ks_is_atomic_function(name) || is_counting(frame)) ? frame : callee;
}

static void fold(resolver *r, folded *stack, const ks_resolved_frame *frame) {
  bool has_no_user = stack->users == KS_NO_ROW;
  if (stack->is_in_kscope) return;
  switch (frame->owner) {
    case KS_USER_CODE:
      *stack = (folded){.users = with_frame(&r->resolved, stack->users, frame->location),
                        .launch = stack->is_in_kokkos && stack->launch == KS_NO_ROW ? stack->users
                                                                                    : stack->launch,
                        .is_in_pool = stack->is_in_pool};
      break;
    case KS_THREAD_CODE:
      stack->is_in_pool |= has_no_user;
      stack->is_idle = true;
      stack->callee = NULL;
      break;
    case KS_KOKKOS_CODE:
      if (stack->is_idle || has_no_user) stack->callee = NULL;
      stack->is_idle = false;
      if (!has_no_user) stack->callee = callee_in_kokkos(stack->callee, frame);
      stack->is_in_kokkos |= ks_starts_with(frame->location.function, "Kokkos::");
      break;
    case KS_LIBRARY_CODE:
      if (!frame->is_inlined && !stack->is_idle &&
          (!stack->callee || has_no_user || is_counting(stack->callee)))
        stack->callee = frame;
      break;
    // The wrappers of MPI and of the heap lead on to a library, and the hooks to nothing.
    case KS_KSCOPE_CODE: stack->is_in_kscope = !ks_owner_of_module(frame->location.module); break;
  }
}

static void fold_stacks(resolver *r, const ks_resolved_frames *locations) {
  KS_EACH_ROW (raw, r->profile, stacks) {
    folded stack = raw->caller == KS_NO_ROW ? (folded){.users = KS_NO_ROW, .launch = KS_NO_ROW}
                                            : r->stacks[raw->caller];
    if (raw->location != KS_NO_ROW)
      KS_EACH (frame, locations[raw->location]) fold(r, &stack, frame);
    r->stacks[raw - KS_ROW(r->profile, stacks, 0)] = stack;
  }
}

static uint32_t with_callee(resolver *r, const folded *stack) {
  if (!stack->callee) return stack->users;
  return with_frame(&r->resolved, stack->users,
                    (ks_locations_row){.function = stack->callee->location.function,
                                       .module = stack->callee->location.module,
                                       .is_library = true});
}

// Only a worker serves the main thread's frame. Any other thread is in no frame, unless in its own.
static void classify(ks_samples_row *sample, const folded *stack) {
  bool is_running = strcmp(sample->state, KS_RUNNING) == 0;
  if (strcmp(sample->thread, KS_GUEST_THREAD) == 0) {
    sample->thread = ks_intern(stack->is_in_pool ? KS_WORKER_THREAD : KS_OTHER_THREAD);
    if (!stack->is_in_pool) sample->node = KS_NO_NODE;
  } else if (stack->is_in_pool && strcmp(sample->thread, KS_OTHER_THREAD) == 0) {
    sample->thread = ks_intern(KS_WORKER_THREAD);
  }
  if (is_running && stack->is_idle) sample->state = ks_intern(KS_IDLE);
  if (is_running && stack->is_in_kscope) sample->state = ks_intern(KS_IN_KSCOPE);
}

static bool is_sampled_stack(ks_table_id table, size_t column) {
  return table != KS_TABLE_call_sites && table != KS_TABLE_allocation_sites &&
         table != KS_TABLE_mpi_calls &&
         strcmp(ks_table_shapes[table].columns[column].name, "site") != 0;
}

// A call site ends at the user's line, and any other stack at what that line called.
static void move_rows(resolver *r, ks_table_id table) {
  const ks_table_shape *shape = &ks_table_shapes[table];
  const folded none = {.users = KS_NO_ROW, .launch = KS_NO_ROW};
  for (size_t index = 0; index < ks_row_count(&r->profile->tables, table); index++) {
    ks_datum *row = ks_row_at(&r->profile->tables, table, index);
    for (size_t column = 0; column < shape->key_count; column++) {
      if (shape->columns[column].type != KS_COLUMN_STACK) continue;
      const folded *stack =
          row[column].number == KS_NO_ROW ? &none : &r->stacks[row[column].number];
      if (table == KS_TABLE_samples) classify((ks_samples_row *)row, stack);
      row[column].number = is_sampled_stack(table, column) ? with_callee(r, stack) : stack->users;
    }
    ks_row_add(&r->resolved.tables, table, row);
  }
}

// Without lines there are no inlined frames either, and a kernel's body may pass for its caller.
static void add_sampled_sites(resolver *r) {
  ks_part *parts = ks_profile_parts(r->profile);
  KS_EACH_ROW (sample, r->profile, samples) {
    if (sample->stack == KS_NO_ROW || sample->node == KS_NO_NODE ||
        parts[sample->node] == KS_PART_HOST || strcmp(sample->thread, KS_MAIN_THREAD) != 0)
      continue;
    const folded *stack = &r->stacks[sample->stack];
    uint32_t site = stack->launch == KS_NO_ROW ? stack->users : stack->launch;
    if (site != KS_NO_ROW &&
        KS_ROW(&r->resolved, locations, KS_ROW(&r->resolved, stacks, site)->location)->line)
      KS_ADD_ROW(&r->resolved, call_sites, sample->node, site, .sampled = sample->seconds);
  }
  free(parts);
}

static double *sampled_beneath(const ks_profile *profile, double *total) {
  double *seconds = ks_zeroed(KS_ROW_COUNT(profile, stacks), sizeof *seconds);
  KS_EACH_ROW (sample, profile, samples) {
    if (sample->stack == KS_NO_ROW) continue;
    *total += sample->seconds;
    seconds[sample->stack] += sample->seconds;
  }
  for (size_t i = KS_ROW_COUNT(profile, stacks); i-- > 0;)
    if (KS_ROW(profile, stacks, i)->caller != KS_NO_ROW)
      seconds[KS_ROW(profile, stacks, i)->caller] += seconds[i];
  return seconds;
}

// A rare stack loses the library's function. If it is still rare, its innermost function loses its
// line and goes straight beneath its nearest common caller.
static int64_t coarsened(ks_profile *profile, int64_t stack, const double *seconds, double least) {
  if (stack == KS_NO_ROW || seconds[stack] >= least) return stack;
  const ks_stacks_row *last = KS_ROW(profile, stacks, stack);
  if (KS_ROW(profile, locations, last->location)->is_library && last->caller != KS_NO_ROW)
    stack = last->caller;
  if (seconds[stack] >= least) return stack;
  ks_locations_row innermost =
      *KS_ROW(profile, locations, KS_ROW(profile, stacks, stack)->location);
  innermost.line = 0;
  while (stack != KS_NO_ROW && seconds[stack] < least)
    stack = KS_ROW(profile, stacks, stack)->caller;
  return with_frame(profile, (uint32_t)stack, innermost);
}

// The stack is the last key of each table of samples.
static void coarsen_rare_samples(ks_profile *profile) {
  static const ks_table_id tables[] = {KS_TABLE_samples, KS_TABLE_rank_samples,
                                       KS_TABLE_round_samples};
  double total = 0, *seconds = sampled_beneath(profile, &total);
  for (const ks_table_id *table = tables; table < tables + KS_COUNT(tables); table++) {
    ks_tables old = ks_table_take(&profile->tables, *table);
    for (size_t index = 0; index < ks_row_count(&old, *table); index++) {
      ks_datum *row = ks_row_at(&old, *table, index),
               *stack = &row[ks_table_shapes[*table].key_count - 1];
      stack->number = coarsened(profile, stack->number, seconds, LEAST_SHARE * total);
      ks_row_add(&profile->tables, *table, row);
    }
    ks_tables_free(&old);
  }
  free(seconds);
}

bool ks_profile_has_addresses(const ks_profile *profile) {
  KS_EACH_ROW (location, profile, locations)
    if (!*location->function) return true;
  return false;
}

void ks_profile_resolve(ks_profile *profile) {
  if (!ks_profile_has_addresses(profile)) return;
  ks_resolved_frames *locations = ks_resolve_locations(profile);
  resolver r = {.profile = profile,
                .stacks = ks_zeroed(KS_ROW_COUNT(profile, stacks), sizeof(folded))};
  fold_stacks(&r, locations);
  add_sampled_sites(&r);
  for (ks_table_id table = 0; table < KS_TABLE_COUNT; table++)
    if (table != KS_TABLE_stacks && table != KS_TABLE_locations) move_rows(&r, table);
  for (size_t i = 0; i < KS_ROW_COUNT(profile, locations); i++) free(locations[i].at);
  free(locations);
  free(r.stacks);
  ks_tables_free(&profile->tables);
  profile->tables = r.resolved.tables;
  coarsen_rare_samples(profile);
  ks_tables_drop_unused(&profile->tables);
}

void ks_profile_resolve_only(ks_profile *profile, ks_table_id kept) {
  for (ks_table_id table = 0; table < KS_TABLE_COUNT; table++)
    for (size_t column = 0; column < ks_table_shapes[table].key_count; column++)
      if (table != kept && table != KS_TABLE_stacks &&
          ks_table_shapes[table].columns[column].type == KS_COLUMN_STACK)
        ks_table_clear(&profile->tables, table);
  ks_tables_drop_unused(&profile->tables);
  ks_profile_resolve(profile);
}

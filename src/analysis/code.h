// The user's code, as the samples and call sites of a profile show it. Texts are printable.
#pragma once

#include "profile/profile.h"

// A place in the user's code. The function is NULL if none is known, and the file may be empty.
typedef struct {
  const char *function, *file;
  int line;
} ks_source_line;

static inline bool ks_is_same_line(ks_source_line a, ks_source_line b) {
  return a.line && a.line == b.line && a.file == b.file;
}

// The line that the user can change. Code without lines, or from an installed header, counts for
// the line that led to it. Where there is no such line, this is the innermost.
ks_source_line ks_line_of_stack(const ks_profile *profile, int64_t stack);
// What that line called, such as "CrsMatrix::fillComplete" or "fwrite", or NULL.
const char *ks_called_at_line(const ks_profile *profile, int64_t stack);
// The innermost frame outside Kokkos, MPI and the system's libraries, or else their function.
ks_source_line ks_innermost_line(const ks_profile *profile, int64_t stack);
// What that frame called in those libraries, such as "fwrite", or NULL.
const char *ks_callee_of_stack(const ks_profile *profile, int64_t stack);
// The functions from the outermost to the innermost; a long path keeps its end.
const char *ks_stack_text(const ks_profile *profile, int64_t stack, size_t most);
// With only its class and name, as in "Grid::renumber".
const char *ks_shown_function(const char *function);
// "grid.cpp:35", or without a file the function.
const char *ks_line_text(ks_source_line line);
// "Grid::renumber at grid.cpp:35".
const char *ks_function_and_line(ks_source_line line);

static inline bool ks_sample_is(const ks_samples_row *sample, const char *state) {
  return strcmp(sample->state, state) == 0;
}
static inline bool ks_is_on_cpu(const ks_samples_row *sample) {
  return !ks_sample_is(sample, KS_BLOCKED) && !ks_sample_is(sample, KS_DESCHEDULED);
}
static inline bool ks_is_main_sample(const ks_samples_row *sample) {
  return strcmp(sample->thread, KS_MAIN_THREAD) == 0;
}
// Of the main thread, in no kernel, copy, fence or MPI call.
static inline bool ks_is_host_sample(const ks_samples_row *sample, const ks_part *parts) {
  return ks_is_main_sample(sample) &&
         (sample->node == KS_NO_NODE || parts[sample->node] == KS_PART_HOST);
}

// Time that was found at one line, or in one function.
typedef struct {
  ks_source_line line; // a function's hottest
  const char *callee;  // if most of the time is in one
  int64_t stack;       // the one with the most
  double seconds;
} ks_hot_spot;

typedef KS_ARRAY(ks_hot_spot) ks_hot_spots;

typedef struct {
  const ks_profile *profile;
  bool is_by_line;   // and not by function
  bool is_innermost; // and not the line that the user can change
  ks_hot_spots spots;
  ks_map places, tallies;
  KS_ARRAY(struct ks_spot_leaders) leaders;
} ks_spot_tally;

void ks_spot_add(ks_spot_tally *tally, int64_t stack, double seconds);
// The largest first. Frees the rest of the tally.
ks_hot_spots ks_spots_of(ks_spot_tally *tally);

// The main thread's own code outside all work, running or else blocked, in seconds of the mean
// rank.
ks_hot_spots ks_host_functions(const ks_profile *profile, bool is_blocked);
// How one of those divides, in shares: by its lines, and by the innermost functions that count for
// it, which are those of other packages.
ks_hot_spots ks_lines_of_function(const ks_profile *profile, const char *function);
ks_hot_spots ks_functions_inside(const ks_profile *profile, const char *function);
// The next two are for all nodes of this one's kind and name, and give shares in place of seconds.
// Where they are called from, by cost.
ks_hot_spots ks_call_sites_of(const ks_profile *profile, const ks_node *like);
// The lines that all threads work on inside them; none if there are too few samples to tell.
ks_hot_spots ks_hot_lines_of(const ks_profile *profile, const ks_node *like);
// For each row of `call_sites`, its share of its node's cost.
double *ks_site_shares(const ks_profile *profile);

ks_source_line ks_call_site_of(const ks_profile *profile,
                               uint32_t node); // the main one, of this node alone
ks_source_line ks_allocation_site_of(const ks_profile *profile, const char *label);

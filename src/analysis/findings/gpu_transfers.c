// Data that moves between the host and a GPU more slowly or more often than it must.
#include "analysis/findings/finders.h"

#include "analysis/gpu_account.h"
#include "analysis/gpu_labels.h"
#include "analysis/gpu_memory.h"
#include "base/intern.h"
#include "base/printable.h"
#include "base/units.h"
#include "catalog/gpu_words.h"

// Pinning costs about as much as a few copies.
enum { MANY_COPIES = 10, MANY_TURNS = 20 };
// Of the link's nominal rate.
#define PINNED_RATE 0.8
#define SLOW_RATE 0.5

ks_finding ks_find_pageable_copies(ks_names *names) {
  const ks_profile *profile = names->profile;
  double link = (double)ks_main_gpu(profile).link, bytes = 0, calls = 0;
  ks_loss slow = {0};
  double *idle = ks_gpu_idle_around(profile), staging = 0;
  KS_EACH_ROW (row, profile, gpu_copies) {
    if (!row->is_large || row->node == KS_NO_NODE || strcmp(row->memory, KS_PAGEABLE) != 0 ||
        ks_per_rank(profile, row->calls) < MANY_COPIES ||
        (link > 0 && row->bytes > SLOW_RATE * link * row->seconds))
      continue;
    const ks_node *copy = ks_gpu_owner(profile, &profile->nodes.at[row->node]);
    ks_loss_add(&slow, copy, row->seconds);
    staging += idle[ks_index_of(profile, copy)];
    idle[ks_index_of(profile, copy)] = 0;
    bytes += row->bytes;
    calls += row->calls;
  }
  free(idle);
  ks_finding found = ks_finding_about(profile, &slow);
  if (!slow.worst) return found;
  // The driver copies to a pinned buffer of its own, partly while the GPU idles.
  if (link > 0)
    found.gain = found.seconds + ks_per_rank(profile, staging - bytes / (PINNED_RATE * link));
  found.explains = "repeated-copy";
  found.title = "Copies go through pageable memory";
  found.evidence = ks_format("%s copies move %s at %s/s%s, above all %s.", ks_count(calls).text,
                             ks_bytes(bytes).text, ks_bytes(ks_ratio(bytes, slow.seconds)).text,
                             link > 0 ? ks_format(" on a link of %s/s", ks_bytes(link).text) : "",
                             ks_quoted(names, slow.worst));
  found.cure = "Keep the host's side in Kokkos::SharedHostPinnedSpace, and allocate it once. If "
               "only a part is read, copy only that.";
  return found;
}

// A page fault of the host's looks like time on the line that touches the page. So if one line is
// most of what the GPU waits for, and the faults took as long, it is that line.
static ks_source_line touching_line(const ks_profile *profile, double fault_seconds) {
  ks_hot_spots spots = ks_gpu_idle_functions(profile, false);
  bool is_clear = spots.count && spots.at->seconds > ks_gpu_account_of(profile).host / 2 &&
                  spots.at->seconds > fault_seconds / 10 && spots.at->seconds < fault_seconds;
  ks_source_line line = is_clear ? spots.at->line : (ks_source_line){0};
  free(spots.at);
  return line;
}

ks_finding ks_find_thrashing(ks_names *names) {
  const ks_profile *profile = names->profile;
  ks_migrated_views views = ks_migrated_views_of(profile);
  ks_gpu_migrations_row worst = {0};
  double seconds = 0;
  KS_EACH (view, views) {
    if (ks_per_rank(profile, view->sum.turns) < MANY_TURNS) continue;
    if (!worst.view) worst = view->sum;
    seconds += view->sum.seconds;
  }
  free(views.at);
  if (!worst.view) return (ks_finding){0};
  const ks_node *kernel = worst.node == KS_NO_NODE ? NULL : &profile->nodes.at[worst.node];
  ks_finding found = ks_finding_about(profile, &(ks_loss){.seconds = seconds, .worst = kernel});
  found.site = touching_line(profile, found.seconds);
  found.explains = "gpu-waits-for-host,blocked,fence-waits";
  found.title = "Unified memory goes back and forth";
  found.evidence = ks_format(
      "The host and %s take turns at %s %s times: %s go to the GPU, and %s come back.",
      kernel ? ks_quoted(names, kernel) : "the GPU",
      *worst.view ? ks_format("'%s'", ks_printable(worst.view)) : "memory outside all Views",
      ks_count(worst.turns).text, ks_bytes(worst.to_device).text, ks_bytes(worst.to_host).text);
  found.cure =
      "Move the host's accesses into a kernel, or keep what the host needs in a small View "
      "of its own.";
  return found;
}

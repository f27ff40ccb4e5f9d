// Memory that is held for nothing, or that keeps growing.
#include "analysis/findings/finders.h"

#include "analysis/changes.h"
#include "analysis/holders.h"
#include "base/intern.h"
#include "base/units.h"
#include "profile/origin.h"

#include <math.h>

enum { MANY_COPIES = 20 };

static bool is_near_limit(const ks_profile *profile) {
  ks_settings hosts = ks_origin_section(profile, "hosts");
  double memory = profile->run.node_memory * (double)hosts.count;
  free(hosts.at);
  return memory > 0 && profile->run.rss_sum > 0.8 * memory;
}

// Where the size of the machine is known, a few megabytes of it are not worth a word.
static bool is_much(const ks_profile *profile, double bytes) {
  return profile->run.node_memory == 0 || bytes >= 32e6;
}

static ks_finding about_memory(const ks_profile *profile, double bytes, const ks_space *space,
                               const ks_holder *holder) {
  return (ks_finding){.bytes = bytes,
                      .share = KS_MIN(ks_ratio(bytes, space->peak), 1),
                      .is_urgent = is_near_limit(profile),
                      .site = ks_allocation_site_of(profile, holder->name),
                      .node = holder->node};
}

ks_finding ks_find_resize(ks_names *names) {
  ks_finding found = {0};
  KS_EACH (space, names->profile->spaces)
    KS_EACH (old, space->replaced_at_peak) {
      if (old->bytes <= found.bytes || !is_much(names->profile, old->bytes) ||
          ks_is_kokkos_buffer(old->name))
        continue;
      found = about_memory(names->profile, old->bytes, space, old);
      found.title = "The memory peak holds two copies of a View";
      found.evidence = ks_format(
          "%s reached its peak of %s%s while the old '%s' of %s was alive beside the new one.",
          ks_shown_label(space->name), ks_bytes(space->peak).text, ks_where(names, old->node),
          ks_shown_label(old->name), ks_bytes(old->bytes).text);
      found.cure = "If the contents are not needed, use Kokkos::realloc, which frees first. "
                   "Otherwise allocate the final size at once.";
    }
  return found;
}

ks_finding ks_find_leaks(ks_names *names) {
  const ks_profile *profile = names->profile;
  ks_finding found = {0};
  KS_EACH (space, profile->spaces) {
    const ks_holder *largest = NULL;
    double bytes = 0, count = 0;
    KS_EACH (holder, space->left_live) {
      if (ks_is_kokkos_buffer(holder->name)) continue;
      bytes += holder->bytes;
      count += holder->count;
      if (!largest || holder->bytes > largest->bytes) largest = holder;
    }
    if (!largest || !profile->run.complete || ks_per_rank(profile, bytes) <= found.bytes) continue;
    found = about_memory(profile, ks_per_rank(profile, bytes), space, largest);
    found.title = "Views are never freed";
    found.evidence = ks_format(
        "%s allocation%s in %s outlive%s Kokkos::finalize, above all '%s', made%s.",
        ks_count(count).text, ks_plural(count), ks_shown_label(space->name), count == 1 ? "s" : "",
        ks_shown_label(largest->name),
        largest->node == KS_NO_NODE ? " outside all regions" : ks_where(names, largest->node));
    found.cure = "Delete what owns them, or end their scope before Kokkos::finalize.";
  }
  return found;
}

// The timeline ends at the last change, so growth counts only if it went on for half of the run.
static double growth_of(const ks_profile *profile, const ks_space *space) {
  size_t count = space->timeline.count;
  bool lasts = (double)count * space->timeline_step >= profile->run.elapsed / 2;
  return lasts ? ks_steady_growth(space->timeline.at, count) : 0;
}

ks_finding ks_find_hoard(ks_names *names) {
  const ks_profile *profile = names->profile;
  ks_finding found = {0};
  KS_EACH (space, profile->spaces) {
    ks_holders labels = ks_holders_by_label(&space->at_peak, profile);
    const ks_holder *largest = NULL;
    double bytes = 0;
    KS_EACH (holder, labels) {
      if (holder->count < MANY_COPIES || holder->bytes < 0.05 * space->peak) continue;
      bytes += holder->bytes;
      if (!largest) largest = holder;
    }
    bool grows = growth_of(profile, space) > bytes / 4;
    if (largest && bytes >= space->peak / 4 && bytes > found.bytes &&
        (grows || is_much(profile, bytes))) {
      found = about_memory(profile, bytes, space, largest);
      found.is_urgent |= grows;
      found.explains = "memory-growth,leaks";
      found.title = "Views pile up under one label";
      found.evidence =
          ks_format("%s of '%s' are alive at the peak of %s, %s each%s.",
                    ks_count(largest->count).text, ks_shown_label(largest->name),
                    ks_shown_label(space->name), ks_bytes(largest->bytes / largest->count).text,
                    grows ? ", and their memory grows as the run goes on" : "");
      found.cure = "Let go of the old ones, or make one and share it: a copy of a View, or of a "
                   "random pool, is only a reference.";
    }
    free(labels.at);
  }
  return found;
}

static double resident_growth(const ks_profile *profile) {
  double bytes[KS_WINDOWS] = {0};
  size_t count = 0;
  KS_EACH_ROW (row, profile, rank_windows) {
    bytes[row->window] = fmax(bytes[row->window], row->rss);
    count = KS_MAX(count, (size_t)row->window + 1);
  }
  return ks_steady_growth(bytes, count);
}

// The pages of a View become resident only as they are touched, which is no growth.
ks_finding ks_find_memory_growth(ks_names *names) {
  const ks_profile *profile = names->profile;
  ks_finding found = {0};
  double in_views = 0;
  KS_EACH (space, profile->spaces) {
    double growth = growth_of(profile, space);
    if (strcmp(space->name, "Host") == 0) in_views = space->peak;
    ks_holders labels = ks_holders_by_label(&space->at_peak, profile);
    if (labels.count && growth > space->peak / 4 && growth > found.bytes &&
        is_much(profile, growth)) {
      found = about_memory(profile, growth, space, labels.at);
      found.evidence = ks_format("%s keeps rising to the end, where '%s' holds the most: %s.",
                                 ks_shown_label(space->name), ks_shown_label(labels.at->name),
                                 ks_bytes(labels.at->bytes).text);
      found.cure = "If the problem does not grow too, free or shrink what is no longer needed.";
    }
    free(labels.at);
  }
  double growth = resident_growth(profile) - in_views;
  if (growth > found.bytes && growth > profile->run.rss.max / 4 && is_much(profile, growth)) {
    found = (ks_finding){.bytes = growth,
                         .share = fmin(ks_ratio(growth, profile->run.rss.max), 1),
                         .node = KS_NO_NODE};
    found.evidence = "The process keeps growing to the end, and not by its Views.";
    found.cure =
        "Run it with --tools +heap, which names the lines that allocate and what is never freed.";
  }
  found.is_urgent = true;
  if (found.evidence) found.title = "Memory keeps growing";
  return found;
}

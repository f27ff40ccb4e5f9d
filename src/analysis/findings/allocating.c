// Views that cost time by the way that they are made.
#include "analysis/findings/finders.h"

#include "analysis/cost.h"
#include "analysis/findings/activities.h"
#include "analysis/holders.h"
#include "base/intern.h"
#include "base/text.h"
#include "base/units.h"

#include <string.h>

enum { MANY_ALLOCATIONS = 20 };
// The View that a kernel fills with zeros, or NULL.
static const char *view_filled_by(const ks_node *node) {
  static const char prefix[] = "Kokkos::View::initialization [";
  const char *end = ks_is_kernel(node->kind) && ks_starts_with(node->name, prefix)
                        ? strrchr(node->name, ']')
                        : NULL;
  return end ? ks_intern_bytes(node->name + strlen(prefix),
                               (size_t)(end - node->name) - strlen(prefix))
             : NULL;
}

// Views that were mostly alive together were hoarded, and not made again and again.
static bool is_churned(const ks_profile *profile, const ks_space *space, const ks_holder *holder) {
  double made = ks_per_rank(profile, holder->count), together = 0;
  if (made < MANY_ALLOCATIONS || ks_is_kokkos_buffer(holder->name)) return false;
  KS_EACH (live, space->at_peak)
    if (live->name == holder->name && live->node == holder->node) together += live->count;
  return made > 2 * together;
}

// To each label that is made and freed again and again, its holder with the most bytes.
static ks_map churned_labels(const ks_profile *profile) {
  ks_map labels = {0};
  KS_EACH (space, profile->spaces)
    KS_EACH (holder, space->remade) {
      if (!is_churned(profile, space, holder)) continue;
      size_t *known = ks_map_at(&labels, (ks_key){.first = holder->name});
      if (!*known || holder->bytes > ((const ks_holder *)*known)->bytes) *known = (uintptr_t)holder;
    }
  return labels;
}

static ks_loss fills_of(const ks_profile *profile, bool of_churned) {
  ks_map churned = churned_labels(profile);
  ks_loss fills = {0};
  KS_EACH (node, profile->nodes) {
    const char *view = view_filled_by(node);
    if (view && (ks_map_find(&churned, (ks_key){.first = view}) != NULL) == of_churned)
      ks_loss_add(&fills, node, ks_cost(node));
  }
  ks_map_free(&churned);
  return fills;
}

// Kokkos does not let a tool time an allocation, so these are typical figures. A GPU's driver maps
// each large block anew; that is believed only as far as the frame's own time allows.
static double cost_of_making(const ks_profile *profile, const ks_space *space,
                             const ks_holder *holder) {
  const double on_host = 0.5e-6, on_gpu = 10e-6, large_on_gpu = 100e-6, large = 1e6;
  if (strcmp(space->name, "Host") == 0) return holder->count * on_host;
  if (holder->bytes < large * holder->count || holder->node == KS_NO_NODE)
    return holder->count * on_gpu;
  return KS_MIN(holder->count * large_on_gpu, profile->nodes.at[holder->node].is.self);
}

// The user cannot change how another package allocates, only how often it is asked to.
static const char *cure_for(const ks_profile *profile, const char *label, const char *if_own) {
  const ks_allocation_sites_row *most = NULL;
  KS_EACH_ROW (site, profile, allocation_sites)
    if (site->label == label && (!most || site->bytes > most->bytes)) most = site;
  const char *called = most ? ks_package_call(profile, most->stack) : NULL;
  return called ? ks_format("%s makes that View. If its object is built again and again, build it "
                            "once and reuse it.",
                            called)
                : if_own;
}

// Large blocks go back to the system when they are freed. Beyond what that can take for so many
// bytes, the samples in free are of other memory.
static double cost_of_freeing(double sampled, double host_bytes) {
  const double for_a_byte = 1e-10;
  return KS_MIN(sampled, host_bytes * for_a_byte);
}

ks_churn ks_churn_of(const ks_profile *profile, bool with_host) {
  ks_churn churn = {.fills = fills_of(profile, true)};
  const char *slowest_filled = churn.fills.worst ? view_filled_by(churn.fills.worst) : NULL;
  double most = 0, host_bytes = 0, in_free = 0;
  KS_EACH (space, profile->spaces)
    KS_EACH (holder, space->remade) {
      bool is_host = strcmp(space->name, "Host") == 0;
      if ((is_host && !with_host) || !is_churned(profile, space, holder)) continue;
      double seconds = cost_of_making(profile, space, holder);
      churn.seconds += seconds;
      churn.count += holder->count;
      churn.bytes += holder->bytes;
      if (is_host) {
        // This reads every sample, so it waits for the first View that needs it.
        if (host_bytes == 0)
          in_free = ks_busiest_at(profile, KS_FREEING).all * profile->ranks.count;
        host_bytes += holder->bytes;
        seconds += cost_of_freeing(in_free, holder->bytes);
      }
      if (holder->name == slowest_filled) seconds += churn.fills.most;
      if (!churn.costliest || seconds > most) most = seconds, churn.costliest = holder;
    }
  churn.seconds += cost_of_freeing(in_free, host_bytes);
  return churn;
}

// Kokkos::resize copies the old contents at the line that makes the new View.
static double cost_of_resizing(const ks_profile *profile, const ks_holder *view,
                               ks_source_line site) {
  double seconds = 0;
  KS_EACH (node, profile->nodes) {
    bool is_copy = ks_starts_with(node->name, "Kokkos::ViewCopy") ||
                   (node->route.to_label == view->name && node->route.from_label == view->name);
    if (is_copy && node->parent == view->node &&
        ks_is_same_line(ks_call_site_of(profile, ks_index_of(profile, node)), site))
      seconds += ks_cost(node);
  }
  return seconds;
}

ks_finding ks_find_churn(ks_names *names) {
  const ks_profile *profile = names->profile;
  ks_churn churn = ks_churn_of(profile, true);
  const ks_holder *worst = churn.costliest;
  if (!worst) return (ks_finding){0};
  ks_source_line site = ks_allocation_site_of(profile, worst->name);
  double resizing = cost_of_resizing(profile, worst, site);
  ks_loss lost = churn.fills;
  lost.seconds += churn.seconds + resizing;
  ks_finding found = ks_finding_about(profile, &lost);
  found.node = worst->node;
  found.site = site;
  found.explains_at_site = "host-allocation";
  found.title = "Views are allocated and freed in a loop";
  found.evidence =
      ks_format("'%s' is made %s times%s, %s each time. In all %s such allocations take %s.",
                ks_shown_label(worst->name), ks_count(worst->count).text,
                ks_where(names, worst->node), ks_bytes(worst->bytes / worst->count).text,
                ks_count(churn.count).text, ks_bytes(churn.bytes).text);
  found.cure = cure_for(
      profile, worst->name,
      resizing > 0
          ? "Each Kokkos::resize copies the contents. Keep spare capacity, and grow it by a factor."
          : "Allocate them once outside the loop, and use Kokkos::realloc only when they must "
            "grow.");
  return found;
}

ks_finding ks_find_zero_fill(ks_names *names) {
  ks_loss fills = fills_of(names->profile, false);
  ks_finding found = ks_finding_about(names->profile, &fills);
  if (!fills.worst) return found;
  found.title = "New Views are filled with zeros";
  found.evidence =
      ks_format("That happens %s time%s, and takes longest for '%s'%s: %s.",
                ks_count(fills.calls).text, ks_plural(fills.calls),
                ks_shown_label(view_filled_by(fills.worst)), ks_where(names, fills.worst->parent),
                ks_seconds(ks_per_rank(names->profile, fills.most)).text);
  found.cure = cure_for(names->profile, view_filled_by(fills.worst),
                        "If a kernel overwrites the View anyway, allocate it with "
                        "Kokkos::view_alloc(Kokkos::WithoutInitializing, label). On the host, "
                        "the page faults of the first touch move to that kernel.");
  return found;
}

// The top of a report: what ran, and how it ended.
#include "report/parts.h"

#include "analysis/code.h"
#include "analysis/cost.h"
#include "analysis/open_calls.h"
#include "analysis/setup.h"
#include "base/intern.h"
#include "base/printable.h"
#include "base/text.h"
#include "profile/origin.h"
#include "report/gpu.h"

#include <string.h>

enum { MOST_STACKS = 5, LONGEST_QUOTE = 100, LONGEST_COMMAND = 60 };

const char *ks_on_rank(const ks_page *page, int rank) {
  return page->profile->run.world_size > 1 ? ks_format(" on rank %d", rank) : "";
}

static const char *timing_description(ks_timing timing) {
  if (timing == KS_TIMING_LAUNCH) return "launch timing (not the work on a device)";
  return ks_format("%s timing", ks_timing_name(timing));
}

static const char *setup_of(const ks_profile *profile) {
  const char *version = ks_profile_metadata(profile, "Kokkos Version");
  const char *backends = ks_backends_of(profile);
  double threads = ks_threads_of(profile);
  ks_strings facts = {0};
  if (version) KS_APPEND(facts, ks_format("Kokkos %s", version));
  if (*backends) KS_APPEND(facts, backends);
  KS_APPEND(facts, ks_format("%d rank%s", profile->ranks.count, ks_plural(profile->ranks.count)));
  KS_APPEND(facts, ks_format("%.0f thread%s", threads, ks_plural(threads)));
  KS_APPEND(facts, timing_description(profile->run.timing));
  const char *setup = ks_printable(ks_join(&facts, ", "));
  free(facts.at);
  return setup;
}

static void put_origin(ks_page *page) {
  const ks_profile *profile = page->profile;
  ks_settings hosts = ks_origin_section(profile, "hosts"),
              tags = ks_origin_section(profile, "tags");
  const char *command = ks_origin_joined(profile, "command", " "),
             *job = ks_profile_origin(profile, "job");
  ks_buffer text = {0};
  ks_put(&text, ks_text_elided(ks_printable(command), LONGEST_COMMAND));
  if (hosts.count) ks_printf(&text, " on %s", ks_printable(hosts.at[0].value));
  if (hosts.count > 1) ks_printf(&text, " and %zu more", hosts.count - 1);
  if (job) ks_printf(&text, ", %s", ks_printable(job));
  KS_EACH (tag, tags)
    ks_printf(&text, "%s%s=%s", tag == tags.at ? "; " : ", ", ks_printable(tag->key),
              ks_text_elided(ks_printable(tag->value), LONGEST_COMMAND));
  if (text.size) ks_page_say(page, KS_FAINT, "%s", text.bytes);
  ks_buffer_free(&text);
  free(hosts.at);
  free(tags.at);
}

static void put_setup(ks_page *page) {
  ks_page_say(page, KS_PLAIN, "%s", setup_of(page->profile));
  put_origin(page);
  KS_EACH (warning, page->profile->warnings)
    if (ks_warning_is(warning, KS_WARN_SEPARATE_RUNS))
      ks_page_say(page, KS_ALARM, "%s %s.", ks_count(warning->count).text,
                  ks_warnings[KS_WARN_SEPARATE_RUNS].meaning);
  if (page->profile->ranks.count > 1)
    ks_page_say(page, KS_FAINT, "Times are those of the mean rank; counts cover all ranks.");
}

static void put_selection(ks_page *page) {
  const char *filter = ks_profile_metadata(page->profile, "kscope filter");
  const char *sampling = ks_profile_metadata(page->profile, "kscope sampling");
  if (filter)
    ks_page_say(page, KS_PLAIN, "Only kernels that match: %s",
                ks_text_elided(ks_printable(filter), LONGEST_QUOTE));
  if (sampling)
    ks_page_say(page, KS_PLAIN, "Only a sample of kernel calls: %s", ks_printable(sampling));
}

static bool spawns_ranks(const ks_profile *profile) {
  KS_EACH (node, profile->nodes)
    if (node->kind == KS_MPI && ks_starts_with(node->name, "MPI_Comm_spawn")) return true;
  return false;
}

void ks_put_ending(ks_page *page) {
  const ks_profile *profile = page->profile;
  if (ks_profile_is_partial(profile))
    ks_page_say(
        page, KS_ALARM, "PARTIAL: %d of %d ranks; missing: %s", profile->ranks.count,
        profile->run.world_size,
        ks_text_elided(ks_ranks_missing(&profile->ranks, profile->run.world_size), LONGEST_QUOTE));
  if (spawns_ranks(profile))
    ks_page_say(page, KS_PLAIN, "The ranks that it spawned are not in this profile.");
  if (profile->run.complete) return;

  ks_buffer causes = {0};
  KS_EACH (warning, profile->warnings)
    if (ks_warning_is(warning, KS_WARN_SIGNAL))
      ks_printf(&causes, "; %s%s", ks_printable(warning->name), ks_on_rank(page, warning->rank));
  ks_page_say(page, KS_ALARM, "INCOMPLETE: the run ended before Kokkos::finalize%s",
              ks_buffer_intern(&causes));
  KS_EACH (warning, profile->warnings)
    if (ks_warning_is(warning, KS_WARN_INTERIM))
      ks_page_say(page, KS_ALARM, "Known only from their last periodic save: ranks %s",
                  ks_text_elided(ks_printable(warning->name), LONGEST_QUOTE));
  size_t stacks = 0;
  KS_EACH (node, profile->nodes) {
    if (node->is.running == 0 || stacks++ >= MOST_STACKS) continue;
    ks_source_line site = ks_call_site_of(profile, ks_index_of(profile, node));
    ks_page_say(page, KS_ALARM, "Running%s%s: %s%s", ks_on_rank(page, (int)node->is.running_rank),
                node->is.running > 1 ? ks_format(" (and in %.0f more)", node->is.running - 1) : "",
                ks_path_of(&page->names, ks_index_of(profile, node), " > "),
                site.function ? ks_format(", from %s", ks_line_text(site)) : "");
    const char *peers = ks_awaited_peers(profile, ks_index_of(profile, node));
    if (*peers) ks_page_say(page, KS_ALARM, "  where %s", peers);
  }
  if (stacks > MOST_STACKS)
    ks_page_say(page, KS_PLAIN, "and in %zu more places", stacks - MOST_STACKS);
  ks_put_last_stacks(page);
}

static void put_gpu_summary(ks_page *page) {
  const ks_run *run = &page->profile->run;
  double waiting = 0, busy = KS_MIN(run->device_busy, run->device_span);
  KS_EACH (node, page->profile->nodes)
    if (node->kind == KS_FENCE) waiting += node->is.time;
  if (run->device_span > 0)
    ks_page_say(page, KS_PLAIN, "GPU busy %s, idle %s; the host waited in fences for %s",
                ks_percent(busy, run->device_span).text,
                ks_percent(run->device_span - busy, run->device_span).text,
                ks_run_share(page, waiting).text);
  ks_put_gpu_estimates(page);
  if (run->device_unresolved > 0)
    ks_page_say(page, KS_ALARM, "%s of %s launches were left unresolved, and have no GPU time",
                ks_count(run->device_unresolved).text, ks_count(run->device_launches).text);
}

// The work of OpenMP, OpenACC or RAJA alone is in no kernel, and yet is not nothing.
static const char *share_of_kernels(const ks_page *page) {
  double cost = ks_kernel_cost(page->profile);
  KS_EACH (node, page->profile->nodes)
    if (cost == 0 && ks_kind_is(node->kind, KS_IS_FOREIGN)) return "";
  return ks_format(", %s of it in kernels", ks_run_share(page, cost).text);
}

static void put_excerpt(ks_page *page) {
  const ks_profile *profile = page->profile;
  double group = profile->excerpt.group_size;
  ks_page_say(page, KS_STRONG, "Rank %d of %d%s, with only its costliest nodes",
              ks_ranks_first(&profile->ranks), profile->excerpt.of_ranks,
              group > 1 ? ks_format(", as the mean of its group of %.0f", group) : "");
}

void ks_put_heading(ks_page *page) {
  if (page->profile->excerpt.of_ranks) put_excerpt(page);
  const ks_profile *profile = page->profile;
  ks_page_say(page, KS_STRONG, "kscope: %s ran for %s%s",
              *profile->program ? ks_printable(profile->program) : "the program",
              ks_seconds(profile->run.elapsed).text, share_of_kernels(page));
  put_setup(page);
  put_gpu_summary(page);
  put_selection(page);
  ks_put_ending(page);
}

void ks_put_run_in_brief(ks_page *page, const char *lead) {
  const ks_profile *profile = page->profile;
  ks_page_say(page, KS_STRONG, "%s %s%s%s", lead, ks_printable(profile->program),
              *profile->program ? ", " : "", setup_of(profile));
  put_selection(page);
  ks_put_ending(page);
}

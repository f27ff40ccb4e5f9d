// Kernels, copies, fences and MPI calls bring their exact times to their call sites. Samples divide
// the host's own time, and that of a host kernel among the lines inside it.
#include "analysis/line_costs.h"

#include "analysis/cost.h"
#include "analysis/mpi_wait.h"
#include "base/units.h"

// A kernel's lines are listed under the sites that have this much of it.
#define MAIN_SITE 0.05

typedef struct {
  uint32_t line;
  double share;
} launch;

// Of a node that is work, and inside no other.
typedef struct {
  double sampled, in_lines; // seconds of its running threads, and those at lines inside it
  bool has_exact_sites;
  KS_ARRAY(launch) launches;
} work;

typedef struct {
  const ks_profile *profile;
  ks_line_costs costs;
  ks_part *parts;
  uint32_t *outer;         // by node: the work that it is or lies in, or KS_NO_NODE
  uint32_t *line_of;       // by stack
  work *works;             // by node
  ks_map calls, on_way_to; // the second has the lines that lead to each work
  ks_histories histories;
  size_t charges;
} builder;

static void name_lines(builder *b) {
  ks_map places = {0};
  for (size_t stack = 0; stack < KS_ROW_COUNT(b->profile, stacks); stack++) {
    ks_source_line line = ks_line_of_stack(b->profile, (int64_t)stack);
    size_t *place = ks_map_at(&places, (ks_key){line.line && *line.file ? NULL : line.function,
                                                line.file, (uint64_t)line.line});
    KS_APPEND_ONCE(b->costs.lines, place, (ks_line_cost){.line = line});
    b->line_of[stack] = (uint32_t)(*place - 1);
  }
  ks_map_free(&places);
}

static void find_outer_work(builder *b) {
  KS_EACH (node, b->profile->nodes) {
    uint32_t index = ks_index_of(b->profile, node),
             above = node->parent == KS_NO_NODE ? KS_NO_NODE : b->outer[node->parent];
    bool is_work = b->parts[index] != KS_PART_HOST || ks_kind_is(node->kind, KS_IS_ON_GPU);
    b->outer[index] = above == KS_NO_NODE && is_work ? index : above;
  }
}

static int64_t caller_of(const builder *b, int64_t stack) {
  return KS_ROW(b->profile, stacks, stack)->caller;
}

static void add_time(ks_line_time *total, const ks_line_time *more, bool is_innermost) {
  total->total.elapsed += more->total.elapsed;
  for (const ks_account_part *part = ks_account_parts; part->title; part++)
    *ks_field_in(&total->total, &part->field) += ks_field_of(&more->total, &part->field);
  total->device += more->device;
  if (is_innermost) total->own += more->own;
  if (!more->windows) return;
  if (!total->windows) total->windows = ks_zeroed(1, sizeof *total->windows);
  ks_by_window_add(&total->windows->total, &more->windows->total, 1);
  ks_by_window_add(&total->windows->device, &more->windows->device, 1);
  if (is_innermost) ks_by_window_add(&total->windows->own, &more->windows->own, 1);
}

static void add_call(builder *b, ks_line_call call, const ks_line_time *time, double share) {
  if (call.from == call.to || time->total.elapsed + time->device <= 0) return;
  ks_key key = {call.node ? call.node->name : call.callee, call.node ? call.node->kind_name : NULL,
                (uint64_t)call.from << 32 | call.to};
  size_t *place = ks_map_at(&b->calls, key);
  KS_APPEND_ONCE(b->costs.calls, place, call);
  ks_line_call *known = &b->costs.calls.at[*place - 1];
  if (known->charge == b->charges) return;
  known->charge = b->charges;
  known->seconds += share * time->total.elapsed;
  known->device += share * time->device;
}

static bool leads_to(const builder *b, uint32_t line, const work *inside) {
  return inside && ks_map_find(&b->on_way_to, (ks_key){.first = inside, .number = line});
}

// To the lines of a stack, or only to those inside a work. Returns the outermost, or KS_NO_ROW.
static uint32_t charge(builder *b, int64_t stack, const ks_line_time *time, const ks_node *label,
                       const work *inside) {
  ks_line_call call = {.to = KS_NO_ROW, .node = label};
  if (!label) call.callee = ks_called_at_line(b->profile, stack);
  b->charges++;
  for (; stack != KS_NO_ROW && !leads_to(b, b->line_of[stack], inside);
       stack = caller_of(b, stack)) {
    call.from = b->line_of[stack];
    ks_line_cost *line = &b->costs.lines.at[call.from];
    if (line->charge != b->charges) add_time(&line->time, time, call.to == KS_NO_ROW);
    line->charge = b->charges;
    if (call.to != KS_NO_ROW || call.node || call.callee) add_call(b, call, time, 1);
    call = (ks_line_call){.to = call.from};
  }
  return call.to;
}

static double *part_of(ks_account *account, ks_part part) {
  switch (part) {
    case KS_PART_KERNELS: return &account->kernels;
    case KS_PART_COPIES: return &account->copies;
    case KS_PART_FENCES: return &account->fences;
    case KS_PART_MPI: return &account->mpi_transfer;
    default: return &account->host;
  }
}

// A share of a node. Its windows, if it has any, are put in `windows`.
static ks_line_time share_of(const builder *b, uint32_t index, double share, double own_share,
                             ks_line_windows *windows) {
  const ks_node *node = &b->profile->nodes.at[index];
  const ks_history *history = ks_history_of(&b->histories, index);
  double ranks = b->profile->ranks.count;
  ks_line_time time = {.total.elapsed = share * node->is.time / ranks,
                       .device = share * node->is.device_time / ranks,
                       .own = own_share * ks_cost(node) / ranks};
  *part_of(&time.total, b->parts[index]) = time.total.elapsed;
  if (!history) return time;
  *(time.windows = windows) = (ks_line_windows){0};
  ks_by_window_add(&windows->total, &history->host, share);
  ks_by_window_add(&windows->device, &history->device, share);
  ks_by_window_add(&windows->own, ks_costs_device_time(node) ? &history->device : &history->host,
                   own_share);
  return time;
}

static void add_mpi_calls(builder *b) {
  ks_mpi_split split = ks_mpi_split_of(b->profile);
  KS_EACH (calls, split) {
    if (b->outer[calls->node] != calls->node || calls->stack == KS_NO_ROW) continue;
    const ks_node *node = &b->profile->nodes.at[calls->node];
    double share = ks_ratio(calls->time, node->is.time);
    ks_line_windows windows;
    ks_line_time time = share_of(b, calls->node, share, share, &windows);
    time.total.mpi_wait = time.total.mpi_transfer * ks_ratio(calls->wait, calls->time);
    time.total.mpi_transfer -= time.total.mpi_wait;
    charge(b, calls->stack, &time, node, NULL);
    b->works[calls->node].has_exact_sites = true;
  }
  free(split.at);
}

// Samples cannot tell where another runtime's construct ends and its body begins, so there only the
// calls that were seen to start count.
static double *shares_of_launches(const ks_profile *profile) {
  double *shares = ks_site_shares(profile), *share = shares;
  double *seen = ks_zeroed(profile->nodes.count, sizeof *seen);
  KS_EACH_ROW (site, profile, call_sites)
    if (site->node != KS_NO_NODE && profile->nodes.at[site->node].kind != KS_MPI &&
        ks_kind_is(profile->nodes.at[site->node].kind, KS_IS_FOREIGN))
      seen[site->node] += site->time;
  KS_EACH_ROW (site, profile, call_sites) {
    if (site->node != KS_NO_NODE && seen[site->node] > 0 &&
        !ks_costs_device_time(&profile->nodes.at[site->node]))
      *share = site->time / seen[site->node];
    share++;
  }
  free(seen);
  return shares;
}

static bool is_site_of_work(const builder *b, const ks_call_sites_row *site, double share) {
  return share > 0 && site->stack != KS_NO_ROW && site->node != KS_NO_NODE &&
         b->outer[site->node] == site->node && !b->works[site->node].has_exact_sites;
}

static void note_launches(builder *b, const double *shares) {
  KS_EACH_ROW (site, b->profile, call_sites) {
    double share = *shares++;
    if (!is_site_of_work(b, site, share)) continue;
    work *one = &b->works[site->node];
    if (share >= MAIN_SITE) KS_APPEND(one->launches, (launch){b->line_of[site->stack], share});
    for (int64_t stack = site->stack; stack != KS_NO_ROW; stack = caller_of(b, stack))
      ks_map_at(&b->on_way_to, (ks_key){.first = one, .number = b->line_of[stack]});
  }
}

// The host kernel that a thread was working for, or KS_NO_NODE.
static uint32_t kernel_of(const builder *b, const ks_samples_row *sample) {
  uint32_t node = sample->node == KS_NO_NODE ? KS_NO_NODE : b->outer[sample->node];
  bool counts = node != KS_NO_NODE && b->parts[node] == KS_PART_KERNELS &&
                b->profile->nodes.at[node].is.device_time == 0 && ks_sample_is(sample, KS_RUNNING);
  return counts ? node : KS_NO_NODE;
}

static void add_lines_of_kernels(builder *b) {
  KS_EACH_ROW (sample, b->profile, samples)
    if (kernel_of(b, sample) != KS_NO_NODE)
      b->works[kernel_of(b, sample)].sampled += sample->seconds;
  KS_EACH_ROW (sample, b->profile, samples) {
    uint32_t node = kernel_of(b, sample);
    if (node == KS_NO_NODE) continue;
    work *kernel = &b->works[node];
    double share = ks_ratio(sample->seconds, kernel->sampled);
    ks_line_windows windows;
    ks_line_time time = share_of(b, node, share, share, &windows);
    ks_line_call call = {.to = charge(b, sample->stack, &time, NULL, kernel),
                         .node = &b->profile->nodes.at[node]};
    if (call.to == KS_NO_ROW) continue;
    kernel->in_lines += sample->seconds;
    KS_EACH (site, kernel->launches) {
      call.from = site->line;
      b->charges++;
      add_call(b, call, &time, site->share);
    }
  }
}

static void add_call_sites(builder *b, const double *shares) {
  KS_EACH_ROW (site, b->profile, call_sites) {
    double share = *shares++;
    if (!is_site_of_work(b, site, share)) continue;
    const work *one = &b->works[site->node];
    ks_line_windows windows;
    ks_line_time time = share_of(b, (uint32_t)site->node, share,
                                 share * (1 - ks_ratio(one->in_lines, one->sampled)), &windows);
    charge(b, site->stack, &time, &b->profile->nodes.at[site->node], NULL);
  }
}

// The part of an account that a sample of host code stands for, or NULL.
static double *host_part(const builder *b, const ks_samples_row *sample, ks_account *account) {
  if (!ks_is_host_sample(sample, b->parts) || ks_sample_is(sample, KS_IN_KSCOPE)) return NULL;
  if (ks_sample_is(sample, KS_BLOCKED)) return &account->blocked;
  return ks_is_on_cpu(sample) && sample->stack != KS_NO_ROW ? &account->host : NULL;
}

static void add_host_code(builder *b) {
  ks_account exact = ks_account_of(b->profile), sampled = {0};
  KS_EACH_ROW (sample, b->profile, samples) {
    double *sum = host_part(b, sample, &sampled);
    if (sum) *sum += sample->seconds;
  }
  KS_EACH_ROW (sample, b->profile, samples) {
    ks_line_time time = {0};
    double *part = host_part(b, sample, &time.total);
    if (!part) continue;
    time.own = time.total.elapsed = *part =
        sample->seconds * ks_ratio(*host_part(b, sample, &exact), *host_part(b, sample, &sampled));
    charge(b, sample->stack, &time, NULL, NULL);
  }
  ks_histories stacks = ks_stack_histories(b->profile);
  KS_EACH (stack, stacks.all) {
    ks_line_windows windows = {.total = stack->host, .own = stack->host};
    charge(b, stack->key, &(ks_line_time){.windows = &windows}, NULL, NULL);
  }
  ks_histories_free(&stacks);
}

ks_line_costs ks_line_costs_of(const ks_profile *profile) {
  if (!KS_ROW_COUNT(profile, stacks)) return (ks_line_costs){0};
  builder b = {.profile = profile,
               .parts = ks_profile_parts(profile),
               .outer = ks_zeroed(profile->nodes.count, sizeof(uint32_t)),
               .line_of = ks_zeroed(KS_ROW_COUNT(profile, stacks), sizeof(uint32_t)),
               .works = ks_zeroed(profile->nodes.count, sizeof(work)),
               .histories = ks_node_histories(profile)};
  double *shares = shares_of_launches(profile);
  name_lines(&b);
  find_outer_work(&b);
  add_mpi_calls(&b);
  note_launches(&b, shares);
  add_lines_of_kernels(&b);
  add_call_sites(&b, shares);
  add_host_code(&b);
  for (size_t i = 0; i < profile->nodes.count; i++) free(b.works[i].launches.at);
  free(shares);
  free(b.parts);
  free(b.outer);
  free(b.line_of);
  free(b.works);
  ks_map_free(&b.calls);
  ks_map_free(&b.on_way_to);
  ks_histories_free(&b.histories);
  return b.costs;
}

void ks_line_costs_free(ks_line_costs *costs) {
  KS_EACH (line, costs->lines) free(line->time.windows);
  free(costs->lines.at);
  free(costs->calls.at);
}

#include "analysis/mpi_sites.h"

#include "analysis/code.h"

void ks_mpi_calls_add(ks_mpi_calls *total, const ks_mpi_calls *more) {
  total->calls += more->calls, total->bytes += more->bytes;
  total->time += more->time, total->wait += more->wait;
}

static void add_size(ks_mpi_site *one, const ks_mpi_calls *calls) {
  ks_mpi_calls_add(&one->all, calls);
  KS_EACH (size, one->sizes) {
    if (size->size_class != calls->size_class) continue;
    ks_mpi_calls_add(size, calls);
    return;
  }
  KS_APPEND(one->sizes, *calls);
}

static int by_time(const void *a, const void *b) {
  return ks_descending(((const ks_mpi_site *)a)->all.time, ((const ks_mpi_site *)b)->all.time);
}

static int by_size(const void *a, const void *b) {
  return ks_descending((double)((const ks_mpi_calls *)b)->size_class,
                       (double)((const ks_mpi_calls *)a)->size_class);
}

ks_mpi_sites ks_mpi_sites_of(const ks_profile *profile) {
  ks_mpi_split split = ks_mpi_split_of(profile);
  ks_mpi_sites sites = {0};
  ks_map places = {0};
  KS_EACH (calls, split) {
    ks_source_line line = ks_line_of_stack(profile, calls->stack);
    size_t *place = ks_map_at(
        &places, (ks_key){profile->nodes.at[calls->node].name, line.function, (uint64_t)line.line});
    KS_APPEND_ONCE(sites, place,
                   (ks_mpi_site){.all = {.node = calls->node, .stack = calls->stack}});
    add_size(&sites.at[*place - 1], calls);
  }
  KS_SORT(sites, by_time);
  KS_EACH (site, sites) KS_SORT(site->sizes, by_size);
  ks_map_free(&places);
  free(split.at);
  return sites;
}

void ks_mpi_sites_free(ks_mpi_sites *sites) {
  KS_EACH (site, *sites) free(site->sizes.at);
  free(sites->at);
}

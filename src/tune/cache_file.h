// The tuning cache as a file, which docs/tuning.md describes. Runs under ks_guarded.
#pragma once
#include "base/diagnostics.h"
#include "base/map.h"
#include "tune/search.h"

typedef struct {
  ks_point_index index;
  double cost;
  size_t looks;
} ks_cached_point;

typedef struct {
  const char *hardware, *name; // printable and interned
  uint64_t signature;
  size_t axis_count;
  const char *objective; // "time", "least" or "most"
  const char *choice;    // as people read it; NULL until it has settled
  ks_point_index answer;
  double default_cost, tuned_cost;
  KS_ARRAY(ks_cached_point) points; // of a search that has not settled
} ks_cache_entry;

typedef struct {
  KS_ARRAY(ks_cache_entry) entries;
  ks_map places;
} ks_cache;

typedef enum { KS_CACHE_READ, KS_CACHE_DAMAGED, KS_CACHE_UNUSABLE } ks_cache_outcome;

// A file that does not exist is empty. One of another kind or version, or unreadable, is unusable.
ks_cache_outcome ks_cache_read(ks_cache *cache, const char *path, ks_error *error);
bool ks_cache_write(const ks_cache *cache, const char *path, ks_error *error);
// Adds an empty entry if there is none, which may move the others.
ks_cache_entry *ks_cache_entry_for(ks_cache *cache, const char *hardware, const char *name,
                                   uint64_t signature);
void ks_cache_free(ks_cache *cache);

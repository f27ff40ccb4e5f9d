#include "job/part_files.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/text.h"
#include "profile/save.h"

#include <string.h>

ks_strings ks_parts_in(const char *folder) { return ks_folder_list(folder, "rank", ".json"); }

const char *ks_parts_folder(const char *output, const char *run_id) {
  if (ks_file_is_stream(output)) output = ks_default_output("parts", run_id);
  const char *stem = ks_without_suffix(output, ".json");
  if (!ks_ends_with(stem, run_id)) stem = ks_format("%s-%s", stem, run_id);
  const char *restarts = getenv("SLURM_RESTART_COUNT");
  return restarts ? ks_format("%s-attempt%ld.parts", stem, 1 + strtol(restarts, NULL, 10))
                  : ks_format("%s.parts", stem);
}

bool ks_profile_save_part(const ks_profile *profile, const char *folder, ks_error *error) {
  if (!ks_folder_make(folder, error)) return false;
  int first = ks_ranks_first(&profile->ranks), others = profile->ranks.count - 1;
  const char *path = others ? ks_format("%s/rank%d+%d.json", folder, first, others)
                            : ks_format("%s/rank%d.json", folder, first);
  return ks_profile_save(profile, &path, error);
}

// The names come in the order of their first ranks, and one part may lie within another.
int ks_parts_rank_count(const char *folder) {
  ks_strings paths = ks_parts_in(folder);
  long count = 0, covered = 0;
  KS_EACH (path, paths) {
    char *rest;
    long first = KS_MIN(strtol(ks_path_name(*path) + strlen("rank"), &rest, 10), KS_MAX_RANK);
    long end = first + 1 + (*rest == '+' ? KS_MIN(strtol(rest, NULL, 10), KS_MAX_RANK) : 0);
    if (end > covered) count += end - KS_MAX(first, covered), covered = end;
  }
  free(paths.at);
  return (int)KS_MIN(count, KS_MAX_RANK);
}

const char *ks_interim_path(const char *folder, const char *host) {
  enum { SHARDS = 32 };
  return ks_format("%s/interim%d/%s.json-seq", folder, (int)(ks_hash_text(host, 0) % SHARDS), host);
}

ks_strings ks_interims_in(const char *folder) {
  ks_strings shards = ks_folder_list(folder, "interim", ""), paths = {0};
  KS_EACH (shard, shards) {
    ks_strings more = ks_folder_list(*shard, "", ".json-seq");
    KS_EACH (path, more) KS_APPEND(paths, *path);
    free(more.at);
  }
  free(shards.at);
  return paths;
}

void ks_interims_remove(const char *folder) {
  ks_strings shards = ks_folder_list(folder, "interim", "");
  KS_EACH (shard, shards) ks_folder_remove(*shard);
  free(shards.at);
}

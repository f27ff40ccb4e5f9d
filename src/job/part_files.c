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
  return ks_ends_with(stem, run_id) ? ks_format("%s.parts", stem)
                                    : ks_format("%s-%s.parts", stem, run_id);
}

bool ks_profile_save_part(const ks_profile *profile, const char *folder, ks_error *error) {
  if (!ks_folder_make(folder, error)) return false;
  int first = ks_ranks_first(&profile->ranks), others = profile->ranks.count - 1;
  const char *path = others ? ks_format("%s/rank%d+%d.json", folder, first, others)
                            : ks_format("%s/rank%d.json", folder, first);
  return ks_profile_save(profile, &path, error);
}

int ks_parts_rank_count(const char *folder) {
  ks_strings paths = ks_parts_in(folder);
  long count = 0;
  KS_EACH (path, paths) {
    const char *plus = strchr(ks_path_name(*path), '+');
    count += 1 + (plus ? (int)strtol(plus + 1, NULL, 10) : 0);
  }
  free(paths.at);
  return (int)KS_MIN(count, KS_MAX_RANK);
}

#include "job/inputs.h"

#include "base/path.h"
#include "base/text.h"
#include "job/load_parts.h"
#include "job/part_files.h"
#include "profile/load.h"
#include "profile/merge.h"
#include "profile/resolve.h"

bool ks_inputs_expand(ks_strings *files, const char *path, ks_error *error) {
  KS_APPEND(*files, path);
  if (!ks_is_folder(path)) return true;
  ks_strings parts = ks_parts_in(path), interims = ks_interims_in(path);
  free(parts.at);
  free(interims.at);
  return parts.count + interims.count > 0 ||
         KS_FAIL(error, "%s is a folder with no rank*.json parts in it", path);
}

static bool load_input(ks_profile *profile, const char *path, ks_error *error) {
  if (!ks_is_folder(path)) return ks_profile_load(profile, path, error);
  *profile = ks_parts_load(path, NULL);
  if (profile->ranks.count) return true;
  ks_profile_free(profile);
  return KS_FAIL(error, "no part in %s can be read", path);
}

// All files of one run move by the same amount, so a file named twice is still caught.
static void make_room(const ks_profile *merged, ks_profile *more, ks_map *shifts) {
  size_t *shift_plus_one = ks_map_at(shifts, (ks_key){.first = more->run_id});
  if (!*shift_plus_one) {
    bool clashes = ks_ranks_overlap(&merged->ranks, &more->ranks) >= 0;
    bool fits = (long)merged->run.world_size + more->run.world_size < KS_MAX_RANK;
    *shift_plus_one = 1 + (clashes && fits ? (size_t)merged->run.world_size : 0);
  }
  if (*shift_plus_one > 1) ks_profile_shift_ranks(more, (int)(*shift_plus_one - 1));
}

bool ks_inputs_merge(ks_profile *merged, const ks_strings *files, ks_error *error) {
  *merged = ks_profile_empty();
  ks_map shifts = {0};
  bool good = true, has_timer_files = false;
  for (size_t i = 0; good && i < files->count; i++) {
    ks_profile more;
    good = load_input(&more, files->at[i], error);
    if (!good) break;
    make_room(merged, &more, &shifts);
    has_timer_files |= ks_starts_with(more.run_id, KS_TIMER_RUN_ID);
    good = ks_profile_merge(merged, &more, error) ||
           KS_FAIL(error, "%s: %s", files->at[i], error->text);
    ks_profile_free(&more);
  }
  size_t runs = shifts.table.count;
  if (good && runs > 1 && !has_timer_files) {
    ks_profile_warn(merged, KS_WARN_SEPARATE_RUNS, "", (double)runs);
    ks_say("the files come from different runs, and are merged as if they were ranks; kscope diff "
           "compares runs");
  }
  if (good)
    ks_profile_resolve(merged);
  else
    ks_profile_free(merged);
  ks_map_free(&shifts);
  return good;
}

bool ks_inputs_are_spared(const ks_strings *files, const char *output, ks_error *error) {
  const char *target = ks_path_resolved(output);
  KS_EACH (file, *files)
    if (target &&
        (ks_path_resolved(*file) == target || (ks_path_resolved(*file) == ks_path_folder(target) &&
                                               ks_starts_with(ks_path_name(target), "rank"))))
      return KS_FAIL(error, "%s is both an input and the output", output);
  return true;
}

bool ks_inputs_load(ks_profile *profile, const char *path, ks_error *error) {
  ks_strings files = {0};
  bool loaded = ks_inputs_expand(&files, path, error) && ks_inputs_merge(profile, &files, error);
  free(files.at);
  return loaded;
}

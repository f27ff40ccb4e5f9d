#include "job/load_parts.h"

#include "base/file.h"
#include "base/path.h"
#include "job/part_files.h"
#include "profile/load.h"
#include "profile/merge.h"

static bool holds_all(const ks_ranks *ranks, const ks_ranks *others) {
  KS_EACH (other, others->spans) {
    bool is_held = false;
    KS_EACH (span, ranks->spans)
      is_held |= span->first <= other->first && other->last <= span->last;
    if (!is_held) return false;
  }
  return true;
}

// A rank keeps what it has sent if the receipt is late, so its parent may hold it too. A parent's
// name comes before those of its children.
static void add_parts(ks_profile *merged, const char *folder, ks_strings *spent) {
  ks_strings paths = ks_parts_in(folder);
  KS_EACH (path, paths) {
    ks_profile part;
    ks_error error;
    if (!ks_profile_load(&part, *path, &error) ||
        !(holds_all(&merged->ranks, &part.ranks) || ks_profile_merge(merged, &part, &error)))
      ks_say("left out %s: %s", ks_path_shown(*path), error.text);
    else if (spent)
      KS_APPEND(*spent, *path);
    ks_profile_free(&part);
  }
  free(paths.at);
}

static bool add_interim(ks_profile *merged, const char *path, ks_ranks *added, ks_error *error) {
  ks_buffer content = {0};
  bool is_good = ks_file_read(path, SIZE_MAX, &content, error);
  for (const char *at = ks_buffer_text(&content);
       is_good && (at = strstr(at, KS_INTERIM_SEPARATOR));) {
    at++;
    ks_buffer text = {.bytes = (char *)at, .size = strcspn(at, KS_INTERIM_SEPARATOR)};
    ks_profile one;
    is_good = ks_profile_parse(&one, &text, error);
    if (is_good && ks_ranks_overlap(&merged->ranks, &one.ranks) < 0 &&
        ks_profile_merge(merged, &one, error))
      ks_ranks_include(added, ks_ranks_first(&one.ranks));
    ks_profile_free(&one);
  }
  ks_buffer_free(&content);
  return is_good;
}

ks_profile ks_parts_load(const char *folder, ks_strings *spent) {
  ks_profile merged = ks_profile_empty();
  add_parts(&merged, folder, spent);
  ks_strings paths = merged.ranks.count && !ks_profile_is_partial(&merged) ? (ks_strings){0}
                                                                           : ks_interims_in(folder);
  ks_ranks added = {0};
  ks_error error;
  KS_EACH (path, paths)
    if (!add_interim(&merged, *path, &added, &error))
      ks_say("left out %s: %s", ks_path_shown(*path), error.text);
  if (added.count) {
    ks_profile_warn(&merged, KS_WARN_INTERIM, ks_ranks_text(&added), added.count);
    merged.run.complete = false;
  }
  free(added.spans.at);
  free(paths.at);
  return merged;
}

// Parsing is nearly all of a study's time, so it is spread over the cores.
#include "cli/study/read.h"

#include "base/file.h"
#include "job/inputs.h"
#include "profile/load.h"
#include "profile/resolve.h"

#include <sched.h>
#include <sys/stat.h>

// Parsing takes many times a file's size in memory, so large ones are read one at a time.
enum { MOST_THREADS = 16, LARGEST_TO_SHARE = 16 << 20 };

// False for all but a plain, resolved profile of moderate size.
static bool read_plain(ks_profile *profile, const char *path) {
  struct stat facts;
  if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_size > LARGEST_TO_SHARE)
    return false;
  ks_buffer text = {0};
  ks_error told_later;
  bool is_read = ks_file_read(path, LARGEST_TO_SHARE, &text, &told_later) &&
                 ks_profile_parse(profile, &text, &told_later);
  ks_buffer_free(&text);
  if (!is_read || !ks_profile_has_addresses(profile)) return is_read;
  ks_profile_free(profile);
  return false;
}

typedef struct {
  const ks_strings *paths;
  ks_digests *digests; // one without a path is still to be read
  bool full_names;
  atomic_size_t next;
} shared_work;

static void read_the_next(void *argument) {
  shared_work *work = argument;
  for (size_t i; (i = atomic_fetch_add(&work->next, 1)) < work->paths->count;) {
    ks_profile profile;
    if (!read_plain(&profile, work->paths->at[i])) continue;
    work->digests->at[i] = ks_digest_of(&profile, work->paths->at[i], work->full_names);
    ks_profile_free(&profile);
  }
}

static void *help(void *work) {
  ks_guarded(read_the_next, work);
  return NULL;
}

bool ks_read_digests(ks_digests *digests, const ks_strings *paths, bool full_names,
                     ks_error *error) {
  *digests = (ks_digests){ks_zeroed(paths->count, sizeof *digests->at), paths->count, paths->count};
  shared_work work = {paths, digests, full_names, 0};
  cpu_set_t cpus;
  size_t wanted = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (size_t)CPU_COUNT(&cpus)
                                                                : MOST_THREADS,
         started = 0;
  pthread_t helpers[MOST_THREADS];
  wanted = KS_MIN(wanted, KS_MIN(paths->count, MOST_THREADS));
  while (started + 1 < wanted && pthread_create(&helpers[started], NULL, help, &work) == 0)
    started++;
  help(&work);
  while (started > 0) pthread_join(helpers[--started], NULL);

  // The ordinary way takes folders, pipes and timer files too, and says what is wrong with a file.
  for (size_t i = 0; i < paths->count; i++) {
    ks_profile profile;
    if (digests->at[i].path) continue;
    if (!ks_inputs_load(&profile, paths->at[i], error)) return false;
    digests->at[i] = ks_digest_of(&profile, paths->at[i], full_names);
    ks_profile_free(&profile);
  }
  return true;
}

#include "toolkit/preload.h"

#include "base/intern.h"
#include "base/path.h"
#include "base/text.h"
#include "catalog/options.h"
#include "toolkit/host.h"

#include <pthread.h>
#include <unistd.h>

#define LAUNCHER_SETTING KS_FLAG_PREFIX "LAUNCHER="

static pid_t program; // zero unless this process is, or was forked from, the program

// Bash defines a getenv and a setenv of its own, which do not work before its main.
static const char *find_setting(const char *start) {
  for (char **entry = environ; entry && *entry; entry++)
    if (ks_starts_with(*entry, start)) return *entry + strlen(start);
  return NULL;
}

static void add_setting(const char *setting) {
  static ks_strings entries;
  for (char **entry = environ; entry && *entry; entry++) KS_APPEND(entries, *entry);
  KS_APPEND(entries, setting);
  KS_APPEND(entries, NULL);
  environ = (char **)entries.at;
}

// With no launcher, the first process to load the library takes its parent for one.
static void find_role(void *unused) {
  const char *launcher = find_setting(LAUNCHER_SETTING);
  if (launcher && strtol(launcher, NULL, 10) != getppid()) return;
  if (!launcher) add_setting(ks_format(LAUNCHER_SETTING "%ld", (long)getppid()));
  program = getpid();
  ks_clock_choose();
  ks_host_note_program_start();
}

static void find_role_guarded(void) { ks_guarded(find_role, NULL); }

void ks_preload_begin(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_role_guarded);
}

ks_thread *ks_preload_enter(void) {
  return ks_recorder_is_active() || program == getpid() ? ks_source_enter() : NULL;
}

static void look_for_arenas(void *found) {
  const char *prefix = find_setting(KS_FLAG_PREFIX "LIVE_PREFIX=");
  if (!prefix) return;
  ks_strings arenas =
      ks_folder_list(ks_path_folder(prefix), ks_format("%s-", ks_path_name(prefix)), ".arena");
  *(bool *)found = arenas.count > 0;
  free(arenas.at);
}

// A command such as timeout is the launcher's child too, but what it ran has made the profile.
void ks_preload_end(void) {
  if (program != getpid() || ks_recorded()) return;
  bool another_has_recorded = false;
  ks_guarded(look_for_arenas, &another_has_recorded);
  if (!another_has_recorded && ks_source_enter()) ks_source_leave();
}

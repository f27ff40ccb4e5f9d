#include "job/live.h"

#include "base/intern.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "profile/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { JOIN_TRIES = 5 };

// Memory first, so that a store costs no disk traffic.
static ks_strings live_roots(void) {
  const char *chosen = getenv("KSCOPE_LIVE_DIR"), *temporary = getenv("TMPDIR");
  ks_strings roots = {0};
  if (chosen && *chosen) {
    KS_APPEND(roots, ks_path_absolute(chosen));
    return roots;
  }
  KS_APPEND(roots, "/dev/shm");
  if (temporary && *temporary == '/' && strcmp(temporary, "/tmp") != 0 &&
      strcmp(temporary, "/dev/shm") != 0)
    KS_APPEND(roots, temporary);
  KS_APPEND(roots, "/tmp");
  return roots;
}

static const char *folder_prefix(void) { return ks_format("kscope-%ld-", (long)geteuid()); }

// The roots are open to all, so a folder of the right name could be anybody's.
static bool is_private(const char *folder) {
  struct stat status;
  return lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         !(status.st_mode & 077);
}

const char *ks_live_marker_path(const char *prefix) { return ks_format("%s.launcher", prefix); }

static bool join_under(ks_live *live, const char *root, const char *run_id) {
  live->folder = ks_format("%s/%s%s", root, folder_prefix(), run_id);
  live->prefix = ks_format("%s/%ld", live->folder, (long)getpid());
  // A launcher that is leaving can remove the folder between the two steps.
  for (int try = 0; try < JOIN_TRIES; try++) {
    if ((mkdir(live->folder, 0700) != 0 && errno != EEXIST) || !is_private(live->folder)) continue;
    live->marker = open(ks_live_marker_path(live->prefix), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (live->marker < 0) continue;
    flock(live->marker, LOCK_EX | LOCK_NB);
    return true;
  }
  return false;
}

// A full /dev/shm still takes folders and empty files.
static bool has_room(const char *root) {
  enum { ENOUGH = 16 << 20 };
  struct statvfs volume;
  return statvfs(root, &volume) == 0 && (uint64_t)volume.f_bavail * volume.f_frsize >= ENOUGH;
}

bool ks_live_join(ks_live *live, const char *run_id, ks_error *error) {
  ks_strings roots = live_roots();
  bool joined = false;
  KS_EACH (root, roots) joined = joined || (has_room(*root) && join_under(live, *root, run_id));
  KS_EACH (root, roots) joined = joined || join_under(live, *root, run_id);
  if (!joined)
    ks_error_set(error, "cannot make a private folder in any of %s", ks_join(&roots, ", "));
  free(roots.at);
  return joined;
}

void ks_live_beat(const ks_live *live) { futimens(live->marker, NULL); }

void ks_live_leave(ks_live *live) {
  ks_strings arenas =
      ks_folder_list(live->folder, ks_format("%s-", ks_path_name(live->prefix)), ".arena");
  KS_EACH (path, arenas) unlink(*path);
  free(arenas.at);
  unlink(ks_live_marker_path(live->prefix));
  close(live->marker);
  rmdir(live->folder);
}

bool ks_live_was_taken_over(const ks_live *live) {
  struct stat status;
  return fstat(live->marker, &status) == 0 && status.st_nlink == 0;
}

int ks_live_lock(const char *folder) {
  int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock >= 0) flock(lock, LOCK_EX);
  return lock;
}

ks_strings ks_live_folders(void) {
  ks_strings roots = live_roots(), folders = {0};
  KS_EACH (root, roots) {
    ks_strings found = ks_folder_list(*root, folder_prefix(), "");
    KS_EACH (folder, found)
      if (is_private(*folder)) KS_APPEND(folders, *folder);
    free(found.at);
  }
  free(roots.at);
  return folders;
}

static void restore_option(void *options, ks_setting setting) {
  ks_options_put(options, setting.key, setting.value);
}

static bool open_arena(ks_live_arena *arena, const char *path) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  struct stat status;
  void *bytes = fstat(file, &status) == 0
                    ? mmap(NULL, status.st_size, PROT_READ, MAP_SHARED, file, 0)
                    : MAP_FAILED;
  close(file);
  if (bytes == MAP_FAILED) return false;
  *arena = (ks_live_arena){path, {bytes, status.st_size}, ks_options_defaults()};
  if (!ks_arena_view_is_valid(arena->view)) {
    munmap(bytes, status.st_size);
    return false;
  }
  ks_snapshot_settings(arena->view, restore_option, &arena->options);
  return true;
}

ks_live_arenas ks_live_arenas_open(const char *folder, const char *prefix) {
  ks_live_arenas arenas = {0};
  ks_strings paths =
      ks_folder_list(folder, *prefix ? ks_format("%s-", ks_path_name(prefix)) : "", ".arena");
  KS_EACH (path, paths) {
    ks_live_arena arena;
    if (open_arena(&arena, *path)) KS_APPEND(arenas, arena);
  }
  free(paths.at);
  return arenas;
}

void ks_live_arenas_close(ks_live_arenas *arenas) {
  KS_EACH (arena, *arenas) munmap((void *)arena->view.header, arena->view.size);
  free(arenas->at);
}

static const char *marker_of(const ks_live_arena *arena) {
  const char *name = ks_path_name(arena->path);
  return ks_live_marker_path(ks_intern_bytes(arena->path, name + strcspn(name, "-") - arena->path));
}

bool ks_live_arena_is_orphan(const ks_live_arena *arena, double *last_seen) {
  int marker = open(marker_of(arena), O_RDONLY | O_CLOEXEC);
  struct stat status = {0};
  bool has_launcher =
      marker >= 0 && (flock(marker, LOCK_SH | LOCK_NB) != 0 || fstat(marker, &status) != 0);
  if (marker >= 0) close(marker);
  // It died at some time before its next beat.
  *last_seen =
      marker < 0 ? 0 : (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec * 1e-9 + 1;
  return !has_launcher && !ks_process_is_running(arena->view.header->pid);
}

ks_profile ks_live_arena_profile(const ks_live_arena *arena, double end_date) {
  ks_profile profile = ks_snapshot(arena->view, end_date);
  profile.run_id = arena->options.run_id;
  if (KS_GET(arena->view.header->has_outgrown_file))
    ks_profile_warn(&profile, KS_WARN_CRASH_DATA_CUT, "", 1);
  return profile;
}

static const char *kept_path(const char *path) {
  return ks_format("%s/kept%s", ks_path_folder(path), ks_path_name(path));
}

bool ks_live_arena_keep(const ks_live_arena *arena) {
  // The marker dates the run's end, and the launcher's other arenas may have kept it already.
  return (link(marker_of(arena), kept_path(marker_of(arena))) == 0 || errno == EEXIST) &&
         rename(arena->path, kept_path(arena->path)) == 0;
}

void ks_live_arena_remove(const ks_live_arena *arena) {
  unlink(arena->path);
  unlink(marker_of(arena));
  rmdir(ks_path_folder(arena->path));
}

#include "cli/top/runs.h"

#include "base/intern.h"
#include "base/path.h"
#include "base/printable.h"
#include "base/process.h"
#include "job/live.h"

typedef struct {
  const char *folder, *program; // no program before its first Kokkos event
  KS_ARRAY(int) pids;           // of its programs, and then of its launchers
} run;

static run run_in(const char *folder) {
  run found = {.folder = folder};
  ks_live_arenas arenas = ks_live_arenas_open(folder, "");
  KS_EACH (arena, arenas) {
    const ks_arena_header *header = arena->view.header;
    if (!ks_process_is_running(header->pid)) continue;
    KS_APPEND(found.pids, header->pid);
    found.program = ks_arena_text(arena->view, header->program);
  }
  ks_live_arenas_close(&arenas);

  ks_strings markers = ks_folder_list(folder, "", ".launcher");
  KS_EACH (marker, markers) {
    int pid = (int)strtol(ks_path_name(*marker), NULL, 10);
    if (ks_process_is_running(pid)) KS_APPEND(found.pids, pid);
  }
  free(markers.at);
  return found;
}

bool ks_run_is_alive(const char *folder) {
  run found = run_in(folder);
  free(found.pids.at);
  return found.pids.count > 0;
}

static bool is_started_by(const run *candidate, int pid) {
  KS_EACH (member, candidate->pids)
    if (!pid || ks_process_descends_from(*member, pid)) return true;
  return false;
}

// A program has no arena before its first Kokkos event, but it is its launcher's child.
static bool has_started(const run *candidate, int pid) {
  KS_EACH (member, candidate->pids)
    if (ks_process_descends_from(pid, *member)) return true;
  return false;
}

static void say_why_none(int pid) {
  if (!pid)
    ks_say("you have no job under kscope run on this node; start one with: kscope run PROGRAM");
  else if (!ks_process_is_running(pid))
    ks_say("there is no process %d on this node", pid);
  else
    ks_say("process %d is not part of a kscope run of yours; start it with: kscope run PROGRAM",
           pid);
}

const char *ks_run_choose(int pid) {
  ks_strings folders = ks_live_folders(), choices = {0};
  const char *chosen = NULL;
  KS_EACH (folder, folders) {
    run found = run_in(*folder);
    if (found.pids.count && (is_started_by(&found, pid) || has_started(&found, pid))) {
      chosen = *folder;
      KS_APPEND(choices, ks_format("kscope top %-8d # %s", found.pids.at[0],
                                   found.program ? ks_printable(found.program) : "starting"));
    }
    free(found.pids.at);
  }
  if (!choices.count) say_why_none(pid);
  if (choices.count > 1) {
    ks_say("there are %zu runs; choose one:", choices.count);
    KS_EACH (choice, choices) ks_say("  %s", *choice);
    chosen = NULL;
  }
  free(choices.at);
  free(folders.at);
  return chosen;
}

// Saves a node's running ranks now and then, since a scheduler may kill a whole node's launchers
// with no notice.
#pragma once

#include "job/live.h"

typedef struct {
  double due, interval;
  const char *path; // once this launcher has saved
} ks_interim;

// Call it about once a second. Only the launcher of the node's lowest rank saves.
void ks_interim_tick(ks_interim *interim, const ks_live *live);
// The job is being ended, and SIGKILL may follow.
void ks_interim_save_now(ks_interim *interim, const ks_live *live);
// For a rank whose results were merged inside the job.
void ks_interim_withdraw(const ks_interim *interim, const ks_live_arena *arena);

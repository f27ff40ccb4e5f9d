// Makes one report and one profile from the parts of a job whose ranks could not merge. Launchers
// on many nodes call this at once, and any of them may be killed. A profile that was saved before a
// launcher's `launch_date` is of another job.
#pragma once

#include "catalog/options.h"

typedef struct {
  int world_size;
  double patience; // for the parts of other ranks
  bool holds_exit; // until the report is out, since this launcher's exit would end the job
  bool has_all;    // the ranks have met in MPI_Finalize, so the parts need not be kept for more
} ks_parts_wait;

// Before the program starts: sets aside what an earlier job with the same run id has left. The
// launcher of mpirun has the rank -1.
void ks_parts_begin(const char *folder, int rank, double launch_date);
// The output, or the numbered file beside it, that was written since that date; or NULL.
const char *ks_output_saved_since(const ks_options *options, double date);
// For a rank's launcher. The first to call reports. If it had to go without some ranks' own parts,
// whoever brings the last of them updates the profile.
void ks_parts_conclude(const char *folder, const ks_options *options, double launch_date,
                       ks_parts_wait wait);
// For the launcher of mpirun, once every rank has ended. It does what the others left undone.
void ks_parts_finish(const char *folder, const ks_options *options, double launch_date);

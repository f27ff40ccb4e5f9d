// Default names for the files of tools.
#pragma once

// The absolute path of kscope-PROGRAM-RUNID.RANK.ENDING, without a negative rank, and with a
// number after the run's id if that file exists.
const char *ks_fresh_name(const char *program, const char *run_id, int rank, const char *ending);

// What a study keeps of each run, so that thousands of runs fit in memory.
#pragma once

#include "analysis/account.h"
#include "analysis/code.h"
#include "analysis/setup.h"

// What a run's seconds are spent on. With a GPU, they are the GPU's: its work, and why it is idle.
typedef enum {
  KS_SPENT_IN_KERNELS,
  KS_SPENT_IN_COPIES,
  KS_SPENT_IN_FENCES,
  KS_SPENT_WAITING,
  KS_SPENT_IN_TRANSFER,
  KS_SPENT_ON_HOST,
  KS_SPENT_BLOCKED,
  KS_SPENT_WITHOUT_CORE,
  KS_SPENT_LAUNCHING,
  KS_SPENT_ALLOCATING,
  KS_SPENT_IN_KSCOPE,
  KS_SPENT_ELSEWHERE,
  KS_SPENDING_COUNT
} ks_spending;

typedef struct {
  const char *key, *title;
} ks_spending_name;

extern const ks_spending_name ks_spending_names[KS_SPENDING_COUNT];

// A label wherever it is called from, or a function of the host code. Texts are interned.
typedef struct {
  ks_kind kind;
  const char *kind_name, *label;
  const char *name;    // printable
  ks_source_line site; // a function's hottest line
  const char *callee;  // in a library, if most of a function's time is in one
  double seconds;      // on the rank where it is longest
  double on_core;      // `seconds`, less the time in which it waited for a core
  double mean, calls;  // of the mean rank
  ks_spending spending;
  double spent; // its own part of that spending, which no other label repeats
  size_t row;   // among the study's labels
} ks_digest_label;

typedef struct {
  const char *path, *run_id;
  const char *unfit; // why it cannot be compared with others, or NULL
  ks_setup setup;    // with one fact for each argument
  bool has_origin, is_sampled, is_on_gpu, has_mpi_calls;
  double ranks, threads, gpus, date, sample_period;
  double saved;   // its file's date, which orders runs that began in one second; 0 if it was copied
  double elapsed; // of the longest rank, without MPI_Finalize
  double descheduled;              // the share of it that the mean rank was without a core
  double launches, allocated;      // over all ranks; these tell whether two runs did the same work
  double spent[KS_SPENDING_COUNT]; // adds up to `elapsed`
  KS_ARRAY(ks_digest_label) labels;
} ks_digest;

typedef KS_ARRAY(ks_digest) ks_digests;

ks_digest ks_digest_of(const ks_profile *profile, const char *path, bool full_names);
void ks_digest_free(ks_digest *digest);

// Adds the program's arguments as facts, each named by its flag: "--size" is "40".
void ks_add_arguments(ks_setup *setup, const ks_profile *profile);

// Sets of CPUs as text, for code that runs under ks_guarded. A CPU is a hardware thread.
#pragma once

#include "base/alloc.h"

#include <sched.h>

// In Linux's notation, "0-3,8". The set is empty if the text is anything else.
cpu_set_t ks_cpus_parse(const char *text);
const char *ks_cpus_text(const cpu_set_t *cpus);
int ks_cpus_first(const cpu_set_t *cpus); // or -1
bool ks_cpus_within(const cpu_set_t *part, const cpu_set_t *whole);

typedef KS_ARRAY(cpu_set_t) ks_cpu_sets;

// A set for each thread, with runs shortened as in OMP_PLACES: "{0,64}:8:1 {9}" is eight sets, each
// one CPU further on, and then one more. Writing sorts the sets; a damaged text gives none.
const char *ks_cpu_sets_text(ks_cpu_sets *sets);
ks_cpu_sets ks_cpu_sets_parse(const char *text);

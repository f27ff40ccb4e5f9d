#include "sources/openmp/constructs.h"

#include "catalog/options.h"

enum { SIMPLE = KS_OPENMP_SIMPLE, DEFAULT = KS_OPENMP_DEFAULT, DETAILS = KS_OPENMP_DETAILS };

const ks_omp_traits ks_omp_constructs[KS_OMP_CONSTRUCT_COUNT] = {
    [KS_OMP_PARALLEL] = {"Parallel Region", SIMPLE, KS_OMP_TEAMS, false},
    [KS_OMP_IMPLICIT_TASK] = {"Implicit Task", DETAILS, KS_OMP_MEMBERS, false},
    [KS_OMP_EXPLICIT_TASK] = {"Explicit Task", DETAILS, KS_OMP_TASKS, true},
    [KS_OMP_LOOP] = {"Work Loop", DEFAULT, KS_OMP_WORKSHARING, false},
    [KS_OMP_SECTIONS] = {"Work Sections", DEFAULT, KS_OMP_WORKSHARING, false},
    [KS_OMP_SINGLE_EXECUTOR] = {"Work Single Executor", DEFAULT, KS_OMP_WORKSHARING, false},
    [KS_OMP_SINGLE_OTHER] = {"Work Single Other", DEFAULT, KS_OMP_WORKSHARING, false},
    [KS_OMP_WORKSHARE] = {"Work Workshare", DEFAULT, KS_OMP_WORKSHARING, false},
    [KS_OMP_DISTRIBUTE] = {"Work Distribute", DEFAULT, KS_OMP_WORKSHARING, false},
    [KS_OMP_TASKLOOP] = {"Work Taskloop", DEFAULT, KS_OMP_BLOCKS, true},
    [KS_OMP_MASTER] = {"Master", DEFAULT, KS_OMP_BLOCKS, false},
    [KS_OMP_REDUCTION] = {"Reduction", DETAILS, KS_OMP_BLOCKS, false},
    [KS_OMP_IMPLICIT_BARRIER] = {"Implicit Barrier", DETAILS, KS_OMP_BARRIERS, false},
    [KS_OMP_IMPLICIT_BARRIER_WAIT] = {"Implicit Barrier Wait", DETAILS, KS_OMP_WAITS, false},
    [KS_OMP_EXPLICIT_BARRIER] = {"Explicit Barrier", DETAILS, KS_OMP_BARRIERS, false},
    [KS_OMP_EXPLICIT_BARRIER_WAIT] = {"Explicit Barrier Wait", DETAILS, KS_OMP_WAITS, false},
    [KS_OMP_OTHER_BARRIER] = {"Barrier", DETAILS, KS_OMP_BARRIERS, false},
    [KS_OMP_OTHER_BARRIER_WAIT] = {"Barrier Wait", DETAILS, KS_OMP_WAITS, false},
    [KS_OMP_TASKWAIT] = {"Task Wait", DETAILS, KS_OMP_BLOCKS, true},
    [KS_OMP_TASKWAIT_WAIT] = {"Task Wait Wait", DETAILS, KS_OMP_WAITS, true},
    [KS_OMP_TASKGROUP] = {"Task Group", DETAILS, KS_OMP_BLOCKS, true},
    [KS_OMP_TASKGROUP_WAIT] = {"Task Group Wait", DETAILS, KS_OMP_WAITS, true},
};

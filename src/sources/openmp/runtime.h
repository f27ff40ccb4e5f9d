// Which OpenMP runtime a program has, and moving one from GCC's libgomp to LLVM's libomp.
#pragma once
#include "catalog/options.h"

bool ks_omp_is_libomp(const char *path);

// In the launcher.
bool ks_omp_runtime_check(const ks_options *options, ks_error *error);
void ks_omp_runtime_prepare(const ks_options *options, const ks_strings *libraries);

// In the program. The first is for when no runtime has taken the tool, and runs under ks_guarded.
void ks_omp_explain_silence(void);
void ks_omp_undo_libgomp_binding(void);

// The environment through which a launcher hands its program over to the library.
#pragma once
#include "catalog/options.h"
#include "cli/program.h"

// `flags` are what outranks the tools-args, and `options` those with the variables and defaults.
void ks_export_environment(const ks_options *flags, const ks_options *options,
                           const ks_program *program);
// The command for running another in gdb, which must not be preloaded into itself.
ks_strings ks_in_debugger(const ks_strings *command);

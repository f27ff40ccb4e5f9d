// The command's verbs. Each takes the words after its name and returns the exit status.
#pragma once

#include "catalog/options.h"
#include "toolkit/command.h"

// Follows the words "kscope run".
#define KS_EXIT_STATUS_HELP                                                                        \
  "exits with the program's status, or 128 plus its signal. Its own failures are\n"                \
  "125, 126 (cannot execute) and 127 (not found). Other commands exit with 0, with 1 when a\n"     \
  "check fails, and with 2 for bad usage or input."

typedef struct {
  const char *name, *usage, *summary;
  unsigned option_uses;
  bool options_come_first; // the words after them belong to a program
  int failure_status;
  int (*run)(ks_options *flags, const ks_strings *operands);
} ks_verb;

#define KS_VERB(name) extern const ks_verb ks_verb_##name;
#include "cli/verbs.def"
#undef KS_VERB

extern const ks_verb *const ks_verbs[]; // ends with NULL

const ks_verb *ks_verb_named(const char *name); // says what is wrong if there is none
void ks_put_verb_help(ks_buffer *out, const ks_verb *verb);

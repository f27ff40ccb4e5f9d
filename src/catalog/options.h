// Options, from whichever source. Later settings override earlier ones, so a caller applies its
// sources from the weakest to the strongest.
#pragma once

#include "base/alloc.h"
#include "base/diagnostics.h"

typedef enum {
  KS_FOR_RUN = 1,
  KS_FOR_REPORT = 2,
  KS_INTERNAL = 4,
  KS_FOR_TIMELINE = 8,
  KS_FOR_ROOFLINE = 16,
  KS_FOR_DIFF = 32,
  KS_FOR_TOP = 64,
  KS_FOR_DOCTOR = 1 << 12,
  KS_FOR_STUDY = 1 << 13,
  KS_FOR_ASSERT = 1 << 14
} ks_option_use;

typedef enum {
  KS_TYPE_TEXT,
  KS_TYPE_PATH,      // made absolute, since the program may change its directory
  KS_TYPE_WORD,      // letters, digits, '-' and '_'
  KS_TYPE_LIBRARIES, // each setting adds to the list
  KS_TYPE_TAGS,      // likewise
  KS_TYPE_NUMBER,
  KS_TYPE_COUNT,
  KS_TYPE_SWITCH,
  KS_TYPE_CHOICE
} ks_option_type;

typedef const char *ks_option_TEXT, *ks_option_PATH, *ks_option_WORD, *ks_option_LIBRARIES,
    *ks_option_TAGS;
typedef double ks_option_NUMBER, ks_option_COUNT;
typedef bool ks_option_SWITCH;
typedef int ks_option_CHOICE;

enum { KS_COLOR_AUTO, KS_COLOR_ALWAYS, KS_COLOR_NEVER };
enum { KS_SCALING_STRONG, KS_SCALING_WEAK };
enum { KS_MERGE_BY_MPI, KS_MERGE_BY_FILES };
enum { KS_CLOCK_AUTO, KS_CLOCK_TIMER, KS_CLOCK_PERF, KS_CLOCK_NONE };
enum { KS_OPENMP_SIMPLE, KS_OPENMP_DEFAULT, KS_OPENMP_DETAILS };
enum { KS_OPENMP_OF_PROGRAM, KS_OPENMP_LIBOMP };

typedef enum {
#define KS_OPTION(field, ...) KS_OPTION_##field,
#include "catalog/options.def"
#undef KS_OPTION
  KS_OPTION_COUNT
} ks_option_id;

typedef struct { // NOLINT(clang-analyzer-optin.performance.Padding): in the table's order
#define KS_OPTION(field, type, ...) ks_option_##type field;
#include "catalog/options.def"
#undef KS_OPTION
  const char *given[KS_OPTION_COUNT]; // as typed; NULL where the default holds
  size_t operands_before_vs;          // of a verb
} ks_options;

typedef struct {
  const char *field, *value, *fallback, *help;
  size_t offset;
  ks_option_type type;
  unsigned uses;
  char letter;
} ks_option;

extern const ks_option ks_option_table[KS_OPTION_COUNT];

const char *ks_option_flag(const ks_option *option); // without the dashes
const char *ks_option_variable(const ks_option *option, const char *prefix);

// The launcher hands its flags over under their own prefix, since they outrank the tools-args.
#define KS_VARIABLE_PREFIX "KSCOPE_"
#define KS_FLAG_PREFIX "KSCOPE_FLAG_"

ks_options ks_options_defaults(void);
bool ks_options_set(ks_options *options, const char *name, const char *value, unsigned uses,
                    ks_error *error);
// For a value that kscope has made itself. A bad one is left out.
void ks_options_put(ks_options *options, const char *name, const char *value);
// By its name or its letter. NULL if there is none for these uses.
const ks_option *ks_option_named(const char *name, unsigned uses, ks_error *error);
// Takes the option at words[*at], with its value, and moves *at past it even if it is bad.
bool ks_options_take(ks_options *options, const char *const *words, size_t count, size_t *at,
                     unsigned uses, ks_error *error);
// Both say what is wrong and carry on. Words that are shared may be meant for another vendor's
// tool.
void ks_options_read_words(ks_options *options, const ks_strings *words, bool are_shared);
// False if anything was wrong.
bool ks_options_read_variables(ks_options *options, const char *prefix);

// Each is KEY=VALUE.
ks_strings ks_options_tags(const ks_options *options);

#define KS_LAUNCHER_TOOLS "profile,stacks,mpi"
// A list of no tools, since an option's value cannot be empty.
#define KS_NO_TOOLS ","

// The tools that options switch on by being given, and that go before or after the rest.
typedef enum { KS_GOES_FIRST, KS_GOES_LAST } ks_tool_place;
const char *ks_options_implied_tools(const ks_options *options, ks_tool_place place);

// A tool is a name in --tools: one constant descriptor, and one row in tools.def.
#pragma once

#include "catalog/options.h"
#include "profile/profile.h"
#include "toolkit/source.h"

// Each function is optional and runs under ks_guarded.
typedef struct {
  const char *name, *alias, *summary;
  bool needs_no_tree;   // it streams events, or wants only facts about the run
  bool needs_times;     // of the work on a GPU, and not just of its launch
  bool takes_estimates; // of those times, and says so in its report
  enum { KS_NO_TRACE, KS_CONVERTS_TRACE, KS_KEEPS_TRACE } trace_use;
  const ks_source *source; // if it needs a library of its own
  // In the launcher, so that a mistake is caught before the job starts.
  bool (*check)(const ks_options *options, ks_error *error);
  // In the launcher, to adjust the environment for a program that links these libraries.
  void (*prepare)(const ks_options *options, const ks_strings *libraries);
  // In each process, before the first event is recorded. A tool that fails is left out.
  bool (*start)(const ks_options *options, ks_error *error);
  // On the same thread, once all tools have started and the recorder is active.
  void (*after_start)(const ks_options *options);
  // Brings the recorder up to date, since a profile is about to be taken.
  void (*flush)(void);
  void (*stop)(void);
  // Runs for each process on its own profile, before any merge.
  void (*report_own)(const ks_profile *profile, const ks_options *options);
  // Runs once for the whole job, on the merged profile: in rank 0, or in the launcher after a
  // crash.
  void (*report)(const ks_profile *profile, const ks_options *options);
  bool (*skips_report)(void); // and so needs no merge
} ks_tool;

#define KS_TOOL(identifier) extern const ks_tool ks_tool_##identifier;
#include "toolkit/tools.def"
#undef KS_TOOL

extern const ks_tool *const ks_all_tools[]; // ends with NULL

typedef KS_ARRAY(const ks_tool *) ks_tools;

// The tools that a list names, each once. False if a name is unknown; the others are still chosen.
bool ks_tools_named(ks_tools *tools, const char *list, ks_error *error);
// Whether the launcher can load the tool's own library, if it has one.
bool ks_tool_check_source(const ks_tool *tool, ks_error *error);
// Those of options that have been checked.
ks_tools ks_tools_of(const ks_options *options);
// A list with its +NAME and -NAME worked in. If it has no plain name, they change `fallback`.
const char *ks_tools_adjusted(const char *list, const char *fallback);
// What kscope run runs if nothing is chosen, as far as it was built.
const char *ks_launcher_tools(const ks_options *options);

// Between the core and elfutils. Nothing here is thread-safe.
#pragma once
#include "base/plugin.h"
#include "symbols/symbols.h"

typedef struct ks_symbol_file ks_symbol_file;

// One function at an address, which may have been inlined into the next.
typedef struct {
  const char *name; // mangled, or with its scopes; NULL if it has none
  const char *file; // NULL without debug information
  int line;
  uint64_t entry; // without a name, where the function starts, if that is known
} ks_code_frame;

enum { KS_DEEPEST_INLINING = 64 };

typedef struct {
  ks_plugin head;
  // In this process. Unknown parts are NULL, and the texts last until the next call.
  ks_place (*look_up)(uintptr_t address);

  // A program or library on disk, or NULL. Its texts last until it is closed.
  ks_symbol_file *(*open)(const char *path);
  size_t (*build_id)(ks_symbol_file *file, const unsigned char **bytes);
  // The innermost first. None for a stub between functions. Without `wants_lines` it reads only the
  // table of symbols.
  size_t (*frames_at)(ks_symbol_file *file, uint64_t address, bool wants_lines,
                      ks_code_frame frames[KS_DEEPEST_INLINING]);
  void (*close)(ks_symbol_file *file);
} ks_dw_plugin;

// NULL if it was not built, or cannot be used in this process.
const ks_dw_plugin *ks_dw_plugin_open(void);

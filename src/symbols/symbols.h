// Names for addresses in the running program.
#pragma once
#include <stdbool.h>

typedef struct {
  const char *function; // demangled; FILE+OFFSET if there is no symbol
  const char *file;     // NULL without debug information
  int line;
} ks_place;

// Opens what the lookups need, which they otherwise do by themselves.
void ks_symbols_open(void);
// Where the call is that would return to this address. The texts are interned, so this needs
// ks_guarded. The first lookup in a file reads its symbols, so callers keep the answer.
ks_place ks_place_of_call(const void *return_address);
ks_place ks_place_of_function(const void *entry);
// The function is mangled, or NULL. After the first call this never waits for the dynamic loader.
ks_place ks_place_from_elfutils(const void *address);
// The function, and with `with_line` APEX's " [{file} {line,0}]" if it is known.
const char *ks_place_text(ks_place place, bool with_line);

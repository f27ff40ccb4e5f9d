#pragma once

typedef struct {
  const char *name, *tools;
  const char *meters; // NULL unless it is one of timemory's
} ks_preset;

extern const ks_preset ks_presets[]; // ends with {0}

// The preset that a library's path names, itself or through symbolic links; NULL if it is not
// kscope.
const ks_preset *ks_preset_of(const char *library);
// The libraries that a word names if it is Kokkos's own option for them, or else NULL.
const char *ks_tool_list_in(const char *word);

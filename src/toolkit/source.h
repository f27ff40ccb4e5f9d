// A source brings events from a runtime other than Kokkos. It must be in the process before Kokkos
// is, so it has a thin library of its own, which attaches to libkscope.so and calls its tool there.
#pragma once
#include "record/recorder.h"
#include "toolkit/attach.h"

typedef struct {
  const char *library;  // in the installation's lib folder
  const char *variable; // the list through which the program loads it
  char separator;       // of that list, if it is not ':'
  const void *calls;    // what the library may call
  size_t calls_size;
} ks_source;

// Begins a source's event, and starts kscope if this is the first. NULL if nothing is to be
// recorded, as when kscope's own work has caused the event. Otherwise ks_source_leave must follow.
ks_thread *ks_source_enter(void);
void ks_source_leave(void); // restores errno

// `start` gives the calling thread, and starts kscope if that is due.
const void *ks_source_attach(const char *name, size_t calls_size, ks_thread *(*start)(void));
bool ks_any_source_is_attached(void);
bool ks_source_is_attached(const ks_source *source);
// Whether the library is in the process, or will be. If not, the error gives the remedy.
bool ks_source_check_loaded(const ks_source *source, ks_error *error);

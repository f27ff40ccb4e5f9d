#include "symbols/symbols.h"

#include "base/intern.h"
#include "base/path.h"
#include "symbols/demangle.h"
#include "symbols/dw_plugin.h"

#include <dlfcn.h>
#include <pthread.h>

typedef struct {
  const ks_dw_plugin *dw;
  uintptr_t address;
  ks_place place;
} lookup;

static void ask_elfutils(void *argument) {
  lookup *asked = argument;
  ks_place found = asked->dw->look_up(asked->address);
  asked->place = (ks_place){found.function ? ks_intern(found.function) : NULL,
                            found.file ? ks_intern(found.file) : NULL, found.line};
}

// Opened with no lock held, since a thread inside the dynamic loader may be waiting for it.
static const ks_dw_plugin *elfutils(void) {
  static _Atomic(const ks_dw_plugin *) plugin;
  static _Atomic bool has_tried;
  if (!has_tried) plugin = ks_dw_plugin_open();
  has_tried = true;
  return plugin;
}

void ks_symbols_open(void) { elfutils(); }

// An offset, unlike an address, is the same on every rank.
static const char *name_from_loader(const char *address) {
  Dl_info found;
  if (!dladdr(address, &found)) return ks_format("UNRESOLVED ADDR %p", (const void *)address);
  if (found.dli_sname) return ks_intern(found.dli_sname);
  return ks_format("%s+%#tx", ks_path_name(found.dli_fname), address - (char *)found.dli_fbase);
}

ks_place ks_place_from_elfutils(const void *address) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  lookup asked = {.dw = elfutils(), .address = (uintptr_t)address};
  pthread_mutex_lock(&lock);
  if (asked.dw) ks_guarded(ask_elfutils, &asked);
  pthread_mutex_unlock(&lock);
  return asked.place;
}

ks_place ks_place_of_function(const void *entry) {
  ks_place place = ks_place_from_elfutils(entry);
  place.function = ks_demangled(place.function ? place.function : name_from_loader(entry));
  return place;
}

ks_place ks_place_of_call(const void *return_address) {
  return ks_place_of_function((const char *)return_address - 1);
}

const char *ks_place_text(ks_place place, bool with_line) {
  if (!with_line || !place.file) return place.function;
  return ks_format("%s [{%s} {%d,0}]", place.function, place.file, place.line);
}

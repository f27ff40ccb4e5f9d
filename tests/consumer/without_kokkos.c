// Gets the callbacks for the tools in argv[1] and calls them as Kokkos would.
#include <kscope.h>
#include <stdint.h>
#include <stdio.h>

enum { INIT, FINALIZE, BEGIN_FOR = 4, END_FOR };

int main(int argc, char **argv) {
  kscope_event_set events;
  const char *problem = kscope_get_event_set(argv[1], argc > 2 ? argv[2] : NULL, &events);
  if (problem || !events.slots[INIT]) return puts(problem ? problem : "no callbacks") ? 1 : 2;
  ((void (*)(int, uint64_t, uint32_t, void *))events.slots[INIT])(0, 20240906, 0, NULL);
  for (const char *const *label = (const char *const[]){"first", "second", NULL}; *label; label++) {
    uint64_t id = 0;
    ((void (*)(const char *, uint32_t, uint64_t *))events.slots[BEGIN_FOR])(*label, 1, &id);
    ((void (*)(uint64_t))events.slots[END_FOR])(id);
  }
  events.slots[FINALIZE]();
  return 0;
}

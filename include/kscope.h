/* kscope linked into a program, for where Kokkos cannot or should not load a tool by name. */
#ifndef KSCOPE_H
#define KSCOPE_H

#ifdef __cplusplus
extern "C" {
#endif

/* Kokkos's EventSet as Kokkos 3.4 to 5.2 lay it out. kp_all.hpp does not depend on the layout. */
typedef struct {
  void (*slots[275])(void);
} kscope_event_set;

/* Chooses the tools, as for --tools, and fills in the callbacks that Kokkos is to be given before
 * Kokkos::initialize. An empty name gives no callbacks. `options` is NULL, or words as for
 * --kokkos-tools-args. Returns NULL, or else what is wrong. */
const char *kscope_get_event_set(const char *tools, const char *options, kscope_event_set *events);

/* Moves those callbacks to the slots that the program's Kokkos has for them. */
void kscope_fit_event_set(kscope_event_set *events);

/* Does both, and gives the callbacks to the program's Kokkos. */
const char *kscope_initialize(const char *tools, const char *options);

#ifdef __cplusplus
}
#endif
#endif

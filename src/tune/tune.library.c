// libkscope_tune.so: the tuning hooks. Kokkos finds the others in libkscope.so, which this links.
#include "base/kokkos_tuning.h"
#include "toolkit/attach.h"

static const ks_tuning_calls *kscope;

__attribute__((constructor)) static void attach(void) {
  kscope = kscope_attach("tune", sizeof *kscope);
}

#define FORWARD(name, parameters, arguments)                                                       \
  void kokkosp_##name parameters {                                                                 \
    if (kscope) kscope->name arguments;                                                            \
  }
KS_TUNING_HOOKS(FORWARD)

// What Kokkos::finalize found still there: Views, and regions that other threads left open.
#include "tools/check/checks.h"

#include "analysis/holders.h"
#include "profile/arena_view.h"

void ks_leftovers_check(void) {
  ks_arena_view own = {ks_recorder.header, ks_recorder_size()};
  KS_EACH_LISTED (ks_site, site, own, sites) {
    uint64_t blocks = KS_GET(site->blocks);
    if (blocks && !ks_is_kokkos_buffer(site->label) && strcmp(site->label, "[unlabeled]") != 0)
      ks_fault_report((ks_fault){KS_ALIVE_AT_FINALIZE, site->label, site->timer, blocks});
  }
  KS_EACH_LISTED (ks_timer, timer, own, timers)
    if (timer->kind == KS_REGION && KS_GET(timer->start))
      ks_fault_report((ks_fault){KS_UNCLOSED_REGION, timer->label, timer->parent, 1});
}

// What Kokkos::finalize found still there: Views, and regions that other threads left open.
#include "tools/check/checks.h"

void ks_leftovers_check(void) {
  KS_EACH_RECORDED (ks_site, site, sites) {
    uint64_t blocks = KS_GET(site->blocks);
    if (blocks && ks_is_programs_view(site->label))
      ks_fault_report(
          (ks_fault){KS_WARN_CHECK_ALIVE_AT_FINALIZE, site->label, site->timer, blocks});
  }
  KS_EACH_RECORDED (ks_timer, timer, timers)
    if (timer->kind == KS_REGION && KS_GET(timer->start))
      ks_fault_report((ks_fault){KS_WARN_CHECK_UNCLOSED_REGION, timer->label, timer->parent, 1});
}

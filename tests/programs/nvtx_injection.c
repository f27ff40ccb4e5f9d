// An injection library for NVTX_INJECTION64_PATH, which the real NVTX loads as it loads Nsight's.
#include "witnessed_ranges.h"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

static void name_thread(uint32_t thread, const char *name) {
  witness("name %s thread: %s", thread == (uint32_t)gettid() ? "this" : "another", name);
}

static const char *create_domain(const char *name) {
  witness("domain %s", name);
  return name;
}

static uint64_t start_in(const char *domain, const nvtxEventAttributes_t *attributes) {
  witness("begin %s as %s", domain, attributes->message.ascii);
  return (uintptr_t)attributes->message.ascii;
}

static void stop_in(const char *domain, uint64_t range) {
  witness("end %s as %s", domain, (const char *)range);
}

KS_EXPORT int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table) {
  const NvtxExportTableCallbacks *callbacks = export_table(NVTX_ETID_CALLBACKS);
  NvtxFunctionTable core, domains;
  unsigned size;
  if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &core, &size) ||
      !callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &domains, &size))
    return 0;
#define INJECT(table, index, function) (*(table)[index] = (NvtxFunctionPointer)(void *)(function))
  INJECT(core, NVTX_CBID_CORE_MarkA, mark);
  INJECT(core, NVTX_CBID_CORE_RangePushA, push);
  INJECT(core, NVTX_CBID_CORE_RangePop, pop);
  INJECT(core, NVTX_CBID_CORE_RangeStartA, start);
  INJECT(core, NVTX_CBID_CORE_RangeEnd, stop);
  INJECT(core, NVTX_CBID_CORE_NameOsThreadA, name_thread);
  INJECT(domains, NVTX_CBID_CORE2_DomainCreateA, create_domain);
  INJECT(domains, NVTX_CBID_CORE2_DomainRangeStartEx, start_in);
  INJECT(domains, NVTX_CBID_CORE2_DomainRangeEnd, stop_in);
  return 1;
}

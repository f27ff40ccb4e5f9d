#include "connectors/annotator.h"

#include <nvtx3/nvToolsExt.h>
#include <sys/syscall.h>
#include <unistd.h>

static void name_thread(const char *name) { nvtxNameOsThreadA(syscall(SYS_gettid), name); }
static void push(const char *label) { nvtxRangePushA(label); }
static void pop(void) { nvtxRangePop(); }
static void *create_domain(const char *name) { return nvtxDomainCreateA(name); }

static uint64_t start_in(void *domain, const char *label) {
  nvtxEventAttributes_t attributes = {.version = NVTX_VERSION,
                                      .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                      .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                      .message.ascii = label};
  return nvtxDomainRangeStartEx(domain, &attributes);
}

static void stop_in(void *domain, uint64_t range) { nvtxDomainRangeEnd(domain, range); }

KS_EXPORT const ks_annotator kscope_plugin_nvtx = {
    .head = KS_PLUGIN_HEAD(ks_annotator),
    .mark = nvtxMarkA,
    .name_thread = name_thread,
    .push = push,
    .pop = pop,
    .start = nvtxRangeStartA,
    .stop = nvtxRangeEnd,
    .create_domain = create_domain,
    .start_in = start_in,
    .stop_in = stop_in,
};

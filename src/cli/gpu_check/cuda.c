// Through the driver alone, which compiles PTX itself.
#include "cli/gpu_check/vendor.h"

static const char source[] = ".version 6.0\n.target sm_50\n.address_size 64\n"
                             ".visible .entry check() {\n"
                             "  .reg .pred is_early;\n"
                             "  .reg .u64 now, until;\n"
                             "  mov.u64 now, %clock64;\n"
                             "  add.u64 until, now, 4000000;\n"
                             "again:\n"
                             "  mov.u64 now, %clock64;\n"
                             "  setp.lt.u64 is_early, now, until;\n"
                             "  @is_early bra again;\n"
                             "  ret;\n"
                             "}\n";

static ks_library cuda;
static int device;
static uintptr_t kernel, memory;

static bool find(char *name, int size, ks_error *error) {
  return ks_library_open(&cuda, "cuInit", (const char *[]){"libcuda.so.1", NULL}, error) &&
         KS_TRY(cuda, cuInit, 0) && KS_TRY(cuda, cuDeviceGet, KS_WORD(&device), 0) &&
         KS_TRY(cuda, cuDeviceGetName, KS_WORD(name), size, device);
}

static bool prepare(ks_error *error) {
  uintptr_t context = 0, module = 0;
  return KS_TRY(cuda, cuDevicePrimaryCtxRetain, KS_WORD(&context), device) &&
         KS_TRY(cuda, cuCtxSetCurrent, context) &&
         KS_TRY(cuda, cuModuleLoadData, KS_WORD(&module), KS_WORD(source)) &&
         KS_TRY(cuda, cuModuleGetFunction, KS_WORD(&kernel), module, KS_WORD("check")) &&
         KS_TRY(cuda, cuMemAlloc_v2, KS_WORD(&memory), KS_CHECK_COPY_BYTES);
}

static int launch(void) { return KS_STATUS_OF(cuda, cuLaunchKernel, kernel, 1, 1, 1, 1, 1, 1); }

static int copy(const void *from) {
  return KS_STATUS_OF(cuda, cuMemcpyHtoD_v2, memory, KS_WORD(from), KS_CHECK_COPY_BYTES);
}

static int wait(void) { return KS_STATUS_OF(cuda, cuCtxSynchronize, 0); }

const ks_check_vendor ks_check_cuda = {"CUDA", KS_CUDA, find, prepare, launch, copy, wait};

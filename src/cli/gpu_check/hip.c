// Through HIP and hipRTC, which comes with it.
#include "cli/gpu_check/vendor.h"

#include <stdlib.h>

static const char source[] =
    "extern \"C\" __global__ void check() {\n"
    "  for (long long until = clock64() + 4000000; clock64() < until;) {}\n"
    "}\n";

static ks_library hip, compiler;
static uintptr_t kernel, memory;

static bool find(char *name, int size, ks_error *error) {
  const char *files[] = {"libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6", NULL};
  return ks_library_open(&hip, "hipInit", files, error) && KS_TRY(hip, hipInit, 0) &&
         KS_TRY(hip, hipDeviceGetName, KS_WORD(name), size, 0);
}

static bool prepare(ks_error *error) {
  const char *files[] = {"libhiprtc.so", "libhiprtc.so.7", "libhiprtc.so.6", NULL};
  uintptr_t program = 0, module = 0;
  size_t size = 0;
  static char *code; // which the module may go on using
  return ks_library_open(&compiler, "hiprtcCreateProgram", files, error) &&
         KS_TRY(compiler, hiprtcCreateProgram, KS_WORD(&program), KS_WORD(source),
                KS_WORD("check.hip")) &&
         KS_TRY(compiler, hiprtcCompileProgram, program) &&
         KS_TRY(compiler, hiprtcGetCodeSize, program, KS_WORD(&size)) &&
         ((code = malloc(size + 1)) || KS_FAIL(error, "out of memory")) &&
         KS_TRY(compiler, hiprtcGetCode, program, KS_WORD(code)) &&
         KS_TRY(hip, hipModuleLoadData, KS_WORD(&module), KS_WORD(code)) &&
         KS_TRY(hip, hipModuleGetFunction, KS_WORD(&kernel), module, KS_WORD("check")) &&
         KS_TRY(hip, hipMalloc, KS_WORD(&memory), KS_CHECK_COPY_BYTES);
}

static int launch(void) {
  return KS_STATUS_OF(hip, hipModuleLaunchKernel, kernel, 1, 1, 1, 1, 1, 1);
}

static int copy(const void *from) {
  return KS_STATUS_OF(hip, hipMemcpyHtoD, memory, KS_WORD(from), KS_CHECK_COPY_BYTES);
}

static int wait(void) { return KS_STATUS_OF(hip, hipDeviceSynchronize, 0); }

const ks_check_vendor ks_check_hip = {"HIP", KS_HIP, find, prepare, launch, copy, wait};

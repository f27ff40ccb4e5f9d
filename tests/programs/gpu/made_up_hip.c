// What kscope doctor --gpu asks of HIP and hipRTC, on the stand-in's GPU. With the fault slow-wait,
// a fence lasts much longer than the records say.
#include "made_up_gpu.h"

#include <stdio.h>

#define HIP(name, parameters, ...)                                                                 \
  KS_EXPORT int name parameters;                                                                   \
  int name parameters {                                                                            \
    __VA_ARGS__;                                                                                   \
    return has_fault(#name);                                                                       \
  }

enum { KERNEL_NANOSECONDS = 400000 };

// Without sleeping, since a busy machine would wake it late.
static void synchronize(void) {
  if (has_fault("crash")) abort();
  if (has_fault("slow-wait")) made_up.busy_until += KERNEL_NANOSECONDS;
  while (ks_clock_nanoseconds() < made_up.busy_until) continue;
}

HIP(hipInit, (unsigned flags), made_up.start())
HIP(hipDeviceGetName, (char *name, int size, int device), snprintf(name, size, "Made-up MI300"))
HIP(hiprtcCreateProgram, (void **program), *program = &made_up)
HIP(hiprtcCompileProgram, (void *program), (void)0)
HIP(hiprtcGetCodeSize, (void *program, size_t *size), *size = 1)
HIP(hiprtcGetCode, (void *program, char *code), *code = 0)
HIP(hipModuleLoadData, (void **module), *module = &made_up)
HIP(hipModuleGetFunction, (void **function), *function = &made_up)
HIP(hipModuleLaunchKernel, (void *function), made_up.launch(0, KERNEL_NANOSECONDS))
HIP(hipMalloc, (void **address), *address = &made_up)
HIP(hipMemcpyHtoD, (void *to, void *from, size_t bytes), made_up.copy(bytes, KERNEL_NANOSECONDS))
HIP(hipDeviceSynchronize, (void), synchronize())

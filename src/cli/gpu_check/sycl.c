// Through the Unified Runtime, on a GPU if there is one and else on the CPU.
#include "cli/gpu_check/vendor.h"
#include "gpu/sycl/ur.h"

enum { MOST_HANDLES = 16, ROUNDS_ON_GPU = 100000, ROUNDS_ON_CPU = 5000000 };

static ks_library ur;
static uintptr_t device, queue, kernel, memory;
static uint32_t rounds;

typedef struct {
  const char *name;
  uintptr_t value;
} argument;

// For a function whose parameters differ between releases. Those that are not given are zero.
static int call_by_names(uint32_t id, const char *function, const argument *given) {
  ks_ur_signature signature;
  if (!ks_ur_describe(id, &signature)) return -1;
  uintptr_t words[KS_CHECK_MOST_WORDS] = {0};
  for (; given->name; given++)
    if (ks_ur_place(&signature, given->name) >= 0)
      words[ks_ur_place(&signature, given->name)] = given->value;
  return ks_check_call(ur, function, words);
}

static bool find_on(uintptr_t adapter, int type) {
  uintptr_t platforms[MOST_HANDLES] = {0};
  uint32_t count = 0;
  call_by_names(KS_UR_FUNCTION_PLATFORM_GET, "urPlatformGet",
                (argument[]){{"hAdapter", adapter},
                             {"phAdapters", KS_WORD(&adapter)},
                             {"NumAdapters", 1},
                             {"NumEntries", MOST_HANDLES},
                             {"phPlatforms", KS_WORD(platforms)},
                             {"pNumPlatforms", KS_WORD(&count)},
                             {0}});
  for (size_t i = 0; i < MOST_HANDLES && platforms[i] && !device; i++)
    KS_STATUS_OF(ur, urDeviceGet, platforms[i], type, 1, KS_WORD(&device), KS_WORD(&count));
  rounds = type == KS_UR_DEVICE_TYPE_GPU ? ROUNDS_ON_GPU : ROUNDS_ON_CPU;
  return device;
}

static bool find(char *name, int size, ks_error *error) {
  uintptr_t adapters[MOST_HANDLES] = {0};
  uint32_t count = 0;
  if (!ks_library_open(&ur, "urLoaderInit", (const char *[]){KS_UR_LIBRARY, NULL}, error) ||
      !ks_ur_bind(ur, error) || !KS_TRY(ur, urLoaderInit, 0) ||
      !KS_TRY(ur, urAdapterGet, 0, 0, KS_WORD(&count)) ||
      (count && !KS_TRY(ur, urAdapterGet, KS_MIN(count, MOST_HANDLES), KS_WORD(adapters))))
    return false;
  for (int type = KS_UR_DEVICE_TYPE_GPU; type <= KS_UR_DEVICE_TYPE_CPU; type++)
    for (size_t i = 0; i < MOST_HANDLES && adapters[i]; i++)
      if (find_on(adapters[i], type))
        return KS_TRY(ur, urDeviceGetInfo, device, KS_UR_DEVICE_INFO_NAME, size, KS_WORD(name));
  return KS_FAIL(error, "the Unified Runtime has no device");
}

// SPIR-V for: kernel void spin() { volatile uint n = rounds; while (--n) {} }
static bool build(uintptr_t context, uintptr_t *program, ks_error *error) {
  enum {
    SPIN = 1,
    VOID,
    SIGNATURE,
    UINT,
    POINTER,
    BOOL,
    ROUNDS,
    ONE,
    ENTRY,
    N,
    LOOP,
    OLD,
    NEW,
    GOES_ON,
    END,
    BOUND
  };
  enum {
    ADDRESSES = 4,
    KERNEL = 6,
    PHYSICAL_64 = 2,
    OPENCL = 2,
    FUNCTION_STORAGE = 7,
    VOLATILE = 1
  };
#define OP(code, ...) (KS_COUNT(((uint32_t[]){0, __VA_ARGS__})) << 16 | (code)), __VA_ARGS__
#define BARE_OP(code) (1 << 16 | (code))
  // clang-format off
  const uint32_t words[] = {
      0x07230203, 0x00010000, 0, BOUND, 0,
      OP(17, ADDRESSES), OP(17, KERNEL),                  // OpCapability
      OP(14, PHYSICAL_64, OPENCL),                        // OpMemoryModel
      OP(15, KERNEL, SPIN, 's' | 'p' << 8 | 'i' << 16 | 'n' << 24, 0), // OpEntryPoint
      OP(19, VOID), OP(33, SIGNATURE, VOID),              // OpTypeVoid, OpTypeFunction
      OP(21, UINT, 32, 0), OP(20, BOOL),                  // OpTypeInt, OpTypeBool
      OP(32, POINTER, FUNCTION_STORAGE, UINT),            // OpTypePointer
      OP(43, UINT, ROUNDS, rounds), OP(43, UINT, ONE, 1), // OpConstant
      OP(54, VOID, SPIN, 0, SIGNATURE),                   // OpFunction
      OP(248, ENTRY),                                     // OpLabel
      OP(59, POINTER, N, FUNCTION_STORAGE),               // OpVariable
      OP(62, N, ROUNDS, VOLATILE),                        // OpStore
      OP(249, LOOP), OP(248, LOOP),                       // OpBranch, OpLabel
      OP(61, UINT, OLD, N, VOLATILE),                     // OpLoad
      OP(130, UINT, NEW, OLD, ONE),                       // OpISub
      OP(62, N, NEW, VOLATILE),                           // OpStore
      OP(171, BOOL, GOES_ON, OLD, ONE),                   // OpINotEqual
      OP(250, GOES_ON, LOOP, END), OP(248, END),          // OpBranchConditional, OpLabel
      BARE_OP(253), BARE_OP(56)};                         // OpReturn, OpFunctionEnd
  // clang-format on
  return KS_TRY(ur, urProgramCreateWithIL, context, KS_WORD(words), sizeof words, 0,
                KS_WORD(program)) &&
         KS_TRY(ur, urProgramBuild, context, *program, KS_WORD(""));
}

static bool prepare(ks_error *error) {
  uintptr_t context = 0, program = 0;
  return KS_TRY(ur, urContextCreate, 1, KS_WORD(&device), 0, KS_WORD(&context)) &&
         KS_TRY(ur, urQueueCreate, context, device, 0, KS_WORD(&queue)) &&
         build(context, &program, error) &&
         KS_TRY(ur, urKernelCreate, program, KS_WORD("spin"), KS_WORD(&kernel)) &&
         KS_TRY(ur, urUSMDeviceAlloc, context, device, 0, 0, KS_CHECK_COPY_BYTES, KS_WORD(&memory));
}

static int launch(void) {
  static const size_t zeros[3], ones[3] = {1, 1, 1};
  const argument given[] = {{"hQueue", queue},
                            {"hKernel", kernel},
                            {"workDim", 1},
                            {"pGlobalWorkOffset", KS_WORD(zeros)},
                            {"pGlobalWorkSize", KS_WORD(ones)},
                            {"pLocalWorkSize", KS_WORD(ones)},
                            {0}};
  return ks_library_symbol(ur, "urEnqueueKernelLaunch")
             ? call_by_names(KS_UR_FUNCTION_ENQUEUE_KERNEL_LAUNCH, "urEnqueueKernelLaunch", given)
             : call_by_names(KS_UR_FUNCTION_ENQUEUE_KERNEL_LAUNCH_WITH_ARGS_EXP,
                             "urEnqueueKernelLaunchWithArgsExp", given);
}

static int copy(const void *from) {
  return KS_STATUS_OF(ur, urEnqueueUSMMemcpy, queue, true, memory, KS_WORD(from),
                      KS_CHECK_COPY_BYTES);
}

static int wait(void) { return KS_STATUS_OF(ur, urQueueFinish, queue); }

const ks_check_vendor ks_check_sycl = {"SYCL", KS_SYCL, find, prepare, launch, copy, wait};

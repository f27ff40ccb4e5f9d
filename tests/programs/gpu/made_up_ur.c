// Stands in for the Unified Runtime with its tracing layer. MADE_UP_VERSION is its minor version,
// and MADE_UP_LAUNCH the launch call's name and parameters, with spaces between.
// Faults: the name of a function, which then fails; refused (a launch), wrapped (the events'
// clock), zero (their times), and no-event, for a program that asks for none. At exit it aborts if
// an event is still held.
#include "made_up_gpu.h"

#include "gpu/sycl/ur.h"

#include <dlfcn.h>
#include <stdio.h>

#define UR(name, parameters)                                                                       \
  KS_EXPORT int name parameters;                                                                   \
  int name parameters
#define STATUS has_fault(__func__)
#define GIVE(type, given) (*(type *)value = (given), STATUS)
#define CLOCK_AHEAD 987654321000000u

enum { LAUNCH = 17, COPY = 33, CREATE_QUEUE = 92, QUEUES = 2 };

typedef struct {
  _Atomic int references;
  bool has_times;
  uint64_t start, end, clock;
} event;

typedef struct {
  const char *name;
  uint64_t value;
} parameter;

extern void (*made_up_subscribers[2])(uint16_t, void *, void *, uint64_t, const void *);
static struct { bool profiles; } queues[QUEUES];
static char device_memory, kernel;
static _Atomic int live_events;

static const char *signature_of(uint32_t function) {
  if (function == COPY)
    return "urEnqueueUSMMemcpy hQueue blocking pDst pSrc size numEventsInWaitList phEventWaitList "
           "phEvent";
  return function == LAUNCH ? getenv("MADE_UP_LAUNCH")
                            : "urQueueCreate hContext hDevice pProperties phQueue";
}

UR(urPrintFunctionParams,
   (uint32_t function, const void *params, char *text, size_t size, size_t *length)) {
  for (const char *at = strchr(signature_of(function), ' '); at; at = strchr(at + 1, ' '))
    snprintf(text + strlen(text), size - strlen(text),
             "%s.%.*s = (struct x){.pNext = 0, .size = 0}", *text ? ", " : "",
             (int)strcspn(at + 1, " "), at + 1);
  return STATUS;
}

UR(urPrintFunction, (uint32_t function, char *text, size_t size, size_t *length)) {
  snprintf(text, size, "%s",
           function == LAUNCH         ? "UR_FUNCTION_ENQUEUE_KERNEL_LAUNCH"
           : function == CREATE_QUEUE ? "UR_FUNCTION_QUEUE_CREATE"
           : function == 1            ? "UR_FUNCTION_QUEUE_CREATE_WITH_NATIVE_HANDLE"
                                      : "unknown enumerator");
  return STATUS;
}

UR(urQueueGetInfo, (void *queue, int name, size_t size, void *value)) {
  return GIVE(void *, &device_memory);
}

UR(urDeviceGetInfo, (void *device, int name, size_t size, char *value)) {
  snprintf(value, size, "Made-up GPU");
  return STATUS;
}

UR(urKernelGetInfo, (void *handle, int name, size_t size, void *value, size_t *length)) {
  if (name != KS_UR_KERNEL_INFO_FUNCTION_NAME) return GIVE(uint32_t, 128);
  if (length) *length = sizeof "axpy_kernel";
  if (value) snprintf(value, size, "axpy_kernel");
  return STATUS;
}

UR(urKernelGetGroupInfo, (void *handle, void *device, int name, size_t size, void *value)) {
  return GIVE(size_t, name == KS_UR_KERNEL_GROUP_INFO_LOCAL_MEM_SIZE ? 2048 : 16);
}

UR(urUSMGetMemAllocInfo, (void *context, const void *address, int name, size_t size, void *value)) {
  return GIVE(int, address == &device_memory ? KS_UR_USM_TYPE_DEVICE : 0);
}

UR(urEventGetInfo, (event * one, int name, size_t size, void *value)) {
  return GIVE(uint32_t, ks_clock_nanoseconds() < one->end);
}

UR(urEventGetProfilingInfo, (event * one, int name, size_t size, void *value)) {
  if (ks_clock_nanoseconds() < one->end) abort();
  uint64_t time = name == KS_UR_PROFILING_INFO_COMMAND_START ? one->start : one->end;
  return !one->has_times || GIVE(uint64_t, has_fault("zero") ? 0 : time + one->clock);
}

UR(urEventRetain, (event * one)) { return one->references++ < 1; }

UR(urEventRelease, (event * one)) {
  if (--one->references) return 0;
  free(one);
  live_events--;
  return 0;
}

UR(urDeviceGetGlobalTimestamps, (void *device, uint64_t *value, uint64_t *on_host)) {
  return GIVE(uint64_t, ks_clock_nanoseconds() + CLOCK_AHEAD);
}

// Lays the parameters out by the function's signature. A subscriber may change the last of `given`,
// which `body` then gets.
static void call(uint32_t function, parameter *given, size_t count, int (*body)(void *, void *),
                 void *data) {
  char *words = strdup(signature_of(function)), *rest = words;
  const char *name = strsep(&rest, " ");
  uint64_t others = 0;
  void *addresses[KS_UR_MOST_PARAMETERS];
  for (void **address = addresses; rest; address++) {
    const char *word = strsep(&rest, " ");
    *address = &others;
    for (size_t i = 0; i < count; i++)
      if (strcmp(given[i].name, word) == 0) *address = &given[i].value;
  }
  ks_xpti_call traced = {function, name, addresses, NULL};
  if (made_up_subscribers[0])
    made_up_subscribers[0](KS_XPTI_FUNCTION_WITH_ARGS_BEGIN, NULL, NULL, 0, &traced);
  int result = body((void *)(uintptr_t)given[count - 1].value, data);
  traced.ret_data = &result;
  if (made_up_subscribers[1])
    made_up_subscribers[1](KS_XPTI_FUNCTION_WITH_ARGS_END, NULL, NULL, 0, &traced);
  if (others) abort();
  free(words);
}

static int create_queue(void *properties, void *profiles) {
  const ks_ur_queue_properties *given = properties;
  *(bool *)profiles = given && given->flags & KS_UR_QUEUE_FLAG_PROFILING_ENABLE;
  return 0;
}

static int enqueue_work(void *place, void *model) {
  if (has_fault("refused")) return 1;
  event work = *(event *)model;
  work.start = enqueue(work.end);
  work.end += work.start;
  if (!place) return 0;
  event *created = malloc(sizeof *created);
  if (!created) abort();
  *created = work;
  *(event **)place = created;
  live_events++;
  return 0;
}

static void submit(uint32_t function, unsigned queue, uint64_t nanoseconds, size_t bytes) {
  static const size_t global[] = {256, 100}, local[] = {128, 1};
  event *own = NULL, model = {1, queues[queue].profiles, 0, nanoseconds, CLOCK_AHEAD};
  if (has_fault("wrapped")) model.clock -= (uint64_t)1 << 38;
  parameter given[] = {{"hQueue", (uintptr_t)&queues[queue]},
                       {"hKernel", (uintptr_t)&kernel},
                       {"workDim", 2},
                       {"pGlobalWorkSize", (uintptr_t)global},
                       {"pLocalWorkSize", (uintptr_t)local},
                       {"pDst", (uintptr_t)&device_memory},
                       {"pSrc", (uintptr_t)&kernel},
                       {"size", bytes},
                       {"phEvent", has_fault("no-event") ? 0 : (uintptr_t)&own}};
  call(function, given, KS_COUNT(given), enqueue_work, &model);
  if (own) urEventRelease(own);
}

static void launch(unsigned queue, uint64_t nanoseconds) { submit(LAUNCH, queue, nanoseconds, 0); }
static void copy(size_t bytes, uint64_t nanoseconds) { submit(COPY, 0, nanoseconds, bytes); }

// These two are for made_up_sycl.c, whose calls must not need the tracing layer.
UR(urQueueCreate, (void *context, void *device, void *properties, void **queue)) {
  *queue = &queues[0];
  return made_up_subscribers[0] || create_queue(properties, &queues[0].profiles);
}

UR(urEnqueueKernelLaunch,
   (void *queue, void *handle, uint32_t dimensions, void *offset, void *global, void *local,
    uint32_t nanoseconds, void *properties, uint32_t waits, void *list, void *place)) {
  return enqueue_work(place, &(event){1, queues[0].profiles, 0, nanoseconds, CLOCK_AHEAD});
}

static void check_events(void) {
  if (live_events) abort();
}

static bool variable_has(const char *variable, const char *text) {
  const char *value = getenv(variable);
  return value && strstr(value, text);
}

KS_EXPORT void made_up_start(void);
void made_up_start(void) {
  atexit(check_events);
  if (variable_has("XPTI_TRACE_ENABLE", "1") && variable_has("XPTI_SUBSCRIBERS", "/") &&
      variable_has("UR_ENABLE_LAYERS", "UR_LAYER_TRACING")) {
    void (*init)(unsigned, unsigned, const char *, const char *) =
        dlsym(dlopen(getenv("XPTI_SUBSCRIBERS"), RTLD_LAZY), "xptiTraceInit");
    init(1, 0, "", "sycl");
    init(0, setting("MADE_UP_VERSION", KS_UR_NEWEST_MINOR), "", "ur.call");
  }
  // One queue is made with properties, which must not be written to, and one without.
  static const ks_ur_queue_properties plain = {.stype = KS_UR_STRUCTURE_TYPE_QUEUE_PROPERTIES};
  for (size_t i = 0; i < QUEUES; i++) {
    void *handle = &queues[i];
    parameter given[] = {{"phQueue", (uintptr_t)&handle},
                         {"pProperties", i ? 0 : (uintptr_t)&plain}};
    call(CREATE_QUEUE, given, KS_COUNT(given), create_queue, &queues[i].profiles);
  }
}

made_up_runtime made_up = {made_up_start, launch, copy, wait_for_gpu, NULL, NULL, 0};

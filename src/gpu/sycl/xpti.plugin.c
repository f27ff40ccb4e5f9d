// Times SYCL's work from the Unified Runtime's calls. XPTI loads this plug-in as that runtime
// starts, and shows it the calls, unless they come from libsycl: see imports.h. Queues are made to
// profile, and each launch is made to give an event.
#include "base/hash_table.h"
#include "gpu/early.h"
#include "gpu/sycl/calls.h"
#include "gpu/sycl/events.h"
#include "gpu/sycl/imports.h"

#include <dlfcn.h>
#include <stdlib.h>

KS_EXPORT void xptiTraceInit(unsigned major, unsigned minor, const char *version,
                             const char *stream);
KS_EXPORT void xptiTraceFinish(const char *stream);

#define STREAM "ur.call"

static bool is_subscribed;
static ks_error why_not = {
    "SYCL's runtime did not load it, which takes kscope run and oneAPI 2025"};
static const ks_gpu_client *_Atomic running_client;
static _Atomic uint64_t last_id;

// The call that this thread is in.
static _Thread_local struct {
  const ks_gpu_client *client;
  uint64_t frame, allocation;
  ks_ur_launch *launch;
  ks_ur_queue_properties properties;
} current;

#define VALUE(of_type, parameter) (*(of_type *)ks_ur_address(call, type, KS_UR_##parameter))

static void make_queue_profile(const ks_xpti_call *call, const ks_ur_call_type *type) {
  const ks_ur_queue_properties *given = VALUE(const ks_ur_queue_properties *, PROPERTIES);
  current.properties =
      given ? *given : (ks_ur_queue_properties){.stype = KS_UR_STRUCTURE_TYPE_QUEUE_PROPERTIES};
  current.properties.flags |= KS_UR_QUEUE_FLAG_PROFILING_ENABLE;
  current.properties.flags &= ~(uint32_t)KS_UR_QUEUE_FLAG_DISCARD_EVENTS;
  VALUE(const ks_ur_queue_properties *, PROPERTIES) = &current.properties;
}

static void describe_kernel(const ks_xpti_call *call, const ks_ur_call_type *type,
                            ks_ur_launch *launch) {
  const ks_ur_kernel *kernel = ks_ur_kernel_of(VALUE(void *, KERNEL), launch->queue);
  launch->work.name = kernel ? kernel->name : "";
  if (kernel)
    launch->shape = (ks_kernel_shape){.registers = kernel->registers,
                                      .shared_bytes = (double)kernel->local_bytes,
                                      .local_bytes = (double)kernel->private_bytes};
  const size_t *global = VALUE(const size_t *, GLOBAL_SIZE);
  const size_t *local = VALUE(const size_t *, LOCAL_SIZE);
  double items = 1, group = local ? 1 : 0; // or the driver chooses the groups
  for (uint32_t i = 0; global && i < VALUE(uint32_t, DIMENSIONS); i++) {
    items *= (double)global[i];
    if (local) group *= (double)local[i];
  }
  launch->items = items;
  launch->shape.threads_per_block = group;
  launch->shape.blocks = group > 0 ? items / group : 0;
}

static bool is_on_device(const ks_ur_queue *queue, const void *address) {
  int type = 0;
  ks_ur.urUSMGetMemAllocInfo(queue->context, address, KS_UR_USM_ALLOC_INFO_TYPE, sizeof type, &type,
                             NULL);
  return type == KS_UR_USM_TYPE_DEVICE || type == KS_UR_USM_TYPE_SHARED;
}

static void describe_transfer(const ks_xpti_call *call, const ks_ur_call_type *type,
                              ks_ur_launch *launch) {
  static const char *const names[2][2] = {{"Memcpy HtoH", "Memcpy HtoD"},
                                          {"Memcpy DtoH", "Memcpy DtoD"}};
  if (!type->work)
    launch->work.name = names[is_on_device(launch->queue, VALUE(void *, FROM))]
                             [is_on_device(launch->queue, VALUE(void *, TO))];
  if (type->places[KS_UR_SIZE] >= 0)
    launch->work.bytes = VALUE(size_t, SIZE);
  else if (type->places[KS_UR_WIDTH] >= 0 && type->places[KS_UR_HEIGHT] >= 0)
    launch->work.bytes = VALUE(size_t, WIDTH) * VALUE(size_t, HEIGHT);
}

// Only its name: the runtime's compute units are not the multiprocessors that occupancy is about.
static void introduce(const ks_ur_device *device) {
  ks_gpu_device description = {0};
  ks_ur.urDeviceGetInfo(device->handle, KS_UR_DEVICE_INFO_NAME, sizeof description.name - 1,
                        description.name, NULL);
  current.client->device(device->number, &description);
}

// False for a kernel whose time the core will estimate, which it does for one thread only.
static bool announce(const ks_ur_launch *launch, const ks_gpu_client *client) {
  static _Atomic(const void *) first_thread;
  const ks_device_work *work = &launch->work;
  if (!first_thread) atomic_compare_exchange_strong(&first_thread, &(const void *){NULL}, &current);
  if (!launch->items || first_thread != &current) {
    client->launch(work->correlation, work->kind == KS_GPU_KERNEL);
    return true;
  }
  // Where the driver chooses the groups, only the items tell a large launch from a small one.
  double alike_in = launch->shape.blocks ? launch->shape.threads_per_block : launch->items;
  return client->offer(&(ks_gpu_operation){
      .correlation = work->correlation,
      .kind = KS_GPU_KERNEL,
      .function = ks_hash_mix((uintptr_t)work->name + work->stream, (uint64_t)alike_in),
      .size = (uint64_t)launch->shape.blocks});
}

static void begin_launch(const ks_xpti_call *call, const ks_ur_call_type *type) {
  ks_ur_queue *queue = ks_ur_queue_of(VALUE(void *, QUEUE));
  ks_ur_launch *launch = queue ? ks_ur_launch_create() : NULL;
  if (!launch) {
    current.client->dropped(1);
    return;
  }
  bool is_kernel = type->role == KS_UR_LAUNCH;
  launch->queue = queue;
  if (!atomic_exchange(&queue->device->is_introduced, true)) introduce(queue->device);
  launch->work = (ks_device_work){.correlation = ++last_id,
                                  .device = queue->device->number,
                                  .kind = is_kernel ? KS_GPU_KERNEL : KS_GPU_COPY,
                                  .name = type->work,
                                  .stream = queue->number};
  if (!is_kernel) describe_transfer(call, type, launch);
  if (is_kernel && !type->work) describe_kernel(call, type, launch);
  launch->is_wanted = announce(launch, current.client);
  if (launch->is_wanted && !VALUE(void **, EVENT)) VALUE(void **, EVENT) = &launch->event;
  launch->submitted = ks_clock_nanoseconds();
  current.launch = launch;
}

static void end_launch(const ks_xpti_call *call, const ks_ur_call_type *type) {
  ks_ur_launch *launch = current.launch;
  void **event = VALUE(void **, EVENT);
  current.launch = NULL;
  if (type->role == KS_UR_TRANSFER)
    current.client->returned(launch->work.correlation, *call->ret_data);
  if (*call->ret_data) {
    launch->event = NULL;
    if (type->role == KS_UR_LAUNCH) current.client->launch_failed(launch->work.correlation);
  } else if (launch->is_wanted && event != &launch->event && *event &&
             !ks_ur.urEventRetain(*event)) {
    launch->event = *event;
  }
  if (launch->event)
    ks_ur_launch_await(launch);
  else
    ks_ur_launch_discard(launch);
  ks_ur_keep_up(current.client);
}

static void begin_call(const ks_xpti_call *call, const ks_ur_call_type *type) {
  if (type->role == KS_UR_CREATE_QUEUE) make_queue_profile(call, type);
  const ks_gpu_client *client = current.client = running_client;
  if (!client) return;
  if (type->is_shown && client->wants_calls)
    current.frame = client->enter_call(call->function_name);
  if (type->role == KS_UR_LAUNCH || type->role == KS_UR_TRANSFER) begin_launch(call, type);
  if (type->role == KS_UR_ALLOCATE) client->allocating(current.allocation = ++last_id);
  // An event may not outlive its queue in every adapter.
  if (type->role == KS_UR_RELEASE_QUEUE) ks_ur_collect(client, true);
  if (type->role == KS_UR_UNREADABLE) {
    ks_error error;
    ks_error_set(&error, "%s has parameters that kscope does not know", call->function_name);
    client->failed(error.text);
  }
}

static void end_call(const ks_xpti_call *call, const ks_ur_call_type *type) {
  if ((type->role == KS_UR_CREATE_QUEUE || type->role == KS_UR_CREATE_HANDLE) && !*call->ret_data)
    ks_ur_forget(type->places[KS_UR_NEW_QUEUE] >= 0 ? *VALUE(void **, NEW_QUEUE)
                                                    : *VALUE(void **, NEW_KERNEL));
  if (current.launch) end_launch(call, type);
  if (current.frame) current.client->leave_call(current.frame);
  if (current.allocation) current.client->returned(current.allocation, false);
  current.frame = current.allocation = 0;
}

static void on_call(uint16_t edge, void *parent, void *event, uint64_t instance, const void *call) {
  if (ks_ur_own_calls) return;
  const ks_ur_call_type *type = ks_ur_type_of(call);
  if (type->role == KS_UR_OTHER && !type->is_shown) return;
  ks_ur_own_calls++;
  (edge == KS_XPTI_FUNCTION_WITH_ARGS_BEGIN ? begin_call : end_call)(call, type);
  ks_ur_own_calls--;
}

static bool find_loaded(ks_library *library, const char *file, ks_error *error) {
  library->handle = file ? dlopen(file, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  dlerror();
  return library->handle || KS_FAIL(error, "%s is not loaded", file ? file : "XPTI's dispatcher");
}

static bool subscribe(unsigned major, unsigned minor, ks_error *error) {
  if (major != 0 || minor < KS_UR_OLDEST_MINOR || minor > KS_UR_NEWEST_MINOR)
    return KS_FAIL(error, "kscope knows the Unified Runtime 0.%d to 0.%d, and this is %u.%u",
                   KS_UR_OLDEST_MINOR, KS_UR_NEWEST_MINOR, major, minor);
  ks_library loader, dispatcher;
  if (!find_loaded(&loader, KS_UR_LIBRARY, error) || !ks_ur_bind(loader, error)) return false;
  if (ks_ur_rebind_imports(loader, on_call)) return true;
  if (!find_loaded(&dispatcher, getenv("XPTI_FRAMEWORK_DISPATCHER"), error)) return false;
  uint8_t (*stream_id)(const char *) = ks_library_symbol(dispatcher, "xptiRegisterStream");
  int (*add)(uint8_t, uint16_t, ks_xpti_subscriber *) =
      ks_library_symbol(dispatcher, "xptiRegisterCallback");
  // The end comes first: alone it does nothing, whereas a begin alone would leave a launch open.
  return (stream_id && add && !add(stream_id(STREAM), KS_XPTI_FUNCTION_WITH_ARGS_END, on_call) &&
          !add(stream_id(STREAM), KS_XPTI_FUNCTION_WITH_ARGS_BEGIN, on_call)) ||
         KS_FAIL(error, "its dispatcher takes no subscriber");
}

void xptiTraceInit(unsigned major, unsigned minor, const char *version, const char *stream) {
  if (!is_subscribed && stream && strcmp(stream, STREAM) == 0)
    is_subscribed = subscribe(major, minor, &why_not);
}

void xptiTraceFinish(const char *stream) {
  if (stream && strcmp(stream, STREAM) == 0 && atomic_exchange(&running_client, NULL))
    ks_ur_close(false);
}

static void start_before_kokkos(const char *own_path) {
  setenv("XPTI_TRACE_ENABLE", "1", false);
  setenv("XPTI_FRAMEWORK_DISPATCHER", "libxptifw.so", false);
  ks_early_list("XPTI_SUBSCRIBERS", ',', own_path);
  ks_early_list("UR_ENABLE_LAYERS", ',', "UR_LAYER_TRACING");
}

static bool start(const ks_gpu_client *client, ks_error *error) {
  *error = why_not;
  if (is_subscribed) running_client = client;
  return is_subscribed;
}

static void flush(bool force) {
  const ks_gpu_client *client = running_client;
  if (client) ks_ur_collect(client, force);
}

static void stop(void) {
  if (atomic_exchange(&running_client, NULL)) ks_ur_close(true);
}

KS_EXPORT const ks_gpu_backend kscope_plugin_xpti = {.head = KS_PLUGIN_HEAD(ks_gpu_backend),
                                                     .start_before_kokkos = start_before_kokkos,
                                                     .start = start,
                                                     .flush = flush,
                                                     .stop = stop};

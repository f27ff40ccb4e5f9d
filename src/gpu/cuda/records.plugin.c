// Switches CUPTI's activity records on and off, and translates them for the core.
#include "gpu/cuda/cuda_plugin.h"

#include "catalog/gpu_words.h"

#include <stdlib.h>

// A buffer is delivered only when it is full or the GPU is idle, so small ones lose less in a
// crash.
enum { BUFFER_BYTES = 128 << 10, MOST_BUFFERS = 512 };

static const CUpti_ActivityKind transfers[] = {
    CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};

static _Atomic bool is_on[KS_SWITCH_COUNT], records_everything, has_stopped, records_migrations;
static _Atomic int buffers_out;

#define UNIFIED(name) CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_##name

#define WORK_OF(record, work_kind, work_name, byte_count)                                          \
  (ks_device_work) {                                                                               \
    ks_cuda_widened((record)->correlationId), (record)->deviceId, work_kind, work_name,            \
        ks_cuda_time((record)->start), ks_cuda_time((record)->end), byte_count, (record)->streamId \
  }

static void report_kernel(const CUpti_ActivityKernel9 *kernel) {
  const char *symbol = kernel->name ? kernel->name : "";
  ks_kernel_shape shape = {
      .blocks = (double)kernel->gridX * kernel->gridY * kernel->gridZ,
      .threads_per_block = (double)kernel->blockX * kernel->blockY * kernel->blockZ,
      .registers = kernel->registersPerThread,
      .shared_bytes = (double)kernel->staticSharedMemory + kernel->dynamicSharedMemory,
      .local_bytes = KS_MAX(kernel->localMemoryPerThread, ks_cuda_local_bytes(symbol))};
  ks_cuda.client->work(&WORK_OF(kernel, KS_GPU_KERNEL, symbol, 0), &shape);
}

static const char *copy_name(CUpti_ActivityMemcpyKind kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA: return "Memcpy HtoD";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH: return "Memcpy DtoH";
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH: return "Memcpy HtoH";
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP: return "Memcpy PtoP";
    default: return "Memcpy DtoD";
  }
}

static void report_copy(const CUpti_ActivityMemcpy5 *copy) {
  ks_device_work work = WORK_OF(copy, KS_GPU_COPY, copy_name(copy->copyKind), copy->bytes);
  uint8_t host_side = copy->copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD   ? copy->srcKind
                      : copy->copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH ? copy->dstKind
                                                                          : 0;
  if (host_side == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE)
    ks_cuda.client->host_copy(&work, KS_PAGEABLE);
  else if (host_side == CUPTI_ACTIVITY_MEMORY_KIND_PINNED)
    ks_cuda.client->host_copy(&work, KS_PINNED);
  else
    ks_cuda.client->work(&work, NULL);
}

static void report_migration(const CUpti_ActivityUnifiedMemoryCounter2 *counter) {
  ks_gpu_migration migration = {.address = counter->address,
                                .start = ks_cuda_time(counter->start),
                                .end = ks_cuda_time(KS_MAX(counter->end, counter->start)),
                                .amount = counter->value};
  switch (counter->counterKind) {
    case UNIFIED(BYTES_TRANSFER_HTOD): migration.kind = KS_TO_DEVICE; break;
    case UNIFIED(BYTES_TRANSFER_DTOH): migration.kind = KS_TO_HOST; break;
    case UNIFIED(GPU_PAGE_FAULT): migration.kind = KS_GPU_FAULTS; break;
    case UNIFIED(CPU_PAGE_FAULT_COUNT): // its value is an instruction's address, and it has no end
      migration = (ks_gpu_migration){KS_CPU_FAULTS, counter->address, migration.start,
                                     migration.start, .amount = 1};
      break;
    default: return;
  }
  ks_cuda.client->migration(&migration);
}

static void report_allocation(const CUpti_ActivityMemory3 *memory) {
  CUpti_ActivityMemoryKind kind = memory->memoryKind;
  if (kind == CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC ||
      kind == CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC)
    return;
  ks_cuda.client->allocation(&(ks_gpu_allocation){
      memory->memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE,
      kind == CUPTI_ACTIVITY_MEMORY_KIND_PINNED, memory->address, memory->bytes});
}

// The members that are read here lie alike in the older and newer types of these records.
static void report(const CUpti_Activity *record) {
  const CUpti_ActivityMemcpyPtoP4 *peer_copy = (const void *)record;
  const CUpti_ActivityMemset4 *fill = (const void *)record;
  switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: report_kernel((const void *)record); break;
    case CUPTI_ACTIVITY_KIND_MEMCPY: report_copy((const void *)record); break;
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER: report_migration((const void *)record); break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
      ks_cuda.client->work(&WORK_OF(peer_copy, KS_GPU_COPY, "Memcpy PtoP", peer_copy->bytes), NULL);
      break;
    case CUPTI_ACTIVITY_KIND_MEMSET:
      ks_cuda.client->work(&WORK_OF(fill, KS_GPU_COPY, "Memset", fill->bytes), NULL);
      break;
    case CUPTI_ACTIVITY_KIND_MEMORY2: report_allocation((const void *)record); break;
    default: break;
  }
}

// Given no buffer, CUPTI drops records and counts them.
static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
  *buffer = buffers_out < MOST_BUFFERS ? malloc(BUFFER_BYTES) : NULL;
  *size = *buffer ? BUFFER_BYTES : 0;
  *most_records = 0;
  if (*buffer) buffers_out++;
}

static void report_dropped(CUcontext context, uint32_t stream) {
  size_t count = 0;
  if (ks_cuda.cuptiActivityGetNumDroppedRecords(context, stream, &count) == CUPTI_SUCCESS && count)
    ks_cuda.client->dropped(count);
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t used) {
  for (CUpti_Activity *record = NULL;
       used && ks_cuda.cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;)
    report(record);
  if (buffer) buffers_out--;
  free(buffer);
  report_dropped(context, stream);
}

// Switching one kind of transfer off silences the others too, so they go together.
static CUptiResult apply(ks_cuda_switch which, CUptiResult (*change)(CUpti_ActivityKind)) {
  if (which == KS_KERNELS) return change(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  CUptiResult result = CUPTI_SUCCESS;
  for (size_t i = 0; i < KS_COUNT(transfers) && result == CUPTI_SUCCESS; i++)
    result = change(transfers[i]);
  return result;
}

bool ks_cuda_start_records(ks_error *error) {
  if (!ks_cupti_succeeded(ks_cuda.cuptiActivityRegisterCallbacks(give_buffer, take_buffer), error))
    return false;
  for (ks_cuda_switch which = 0; which < KS_SWITCH_COUNT; which++) {
    if (!ks_cupti_succeeded(apply(which, ks_cuda.cuptiActivityEnable), error)) return false;
    is_on[which] = true;
  }
  return !ks_cuda.client->wants_calls ||
         ks_cupti_succeeded(ks_cuda.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMORY2), error);
}

// A switch takes effect for the call in whose callback it is made, and spares work in flight.
void ks_cuda_switch_records(ks_cuda_switch which, bool is_wanted) {
  if (KS_GET(is_on[which]) == is_wanted || KS_GET(has_stopped)) return;
  if (!is_wanted) {
    apply(which, ks_cuda.cuptiActivityDisable);
    is_on[which] = false;
  }
  if (is_wanted || records_everything) { // which another thread may have asked for just now
    apply(which, ks_cuda.cuptiActivityEnable);
    is_on[which] = true;
  }
}

void ks_cuda_record_everything(void) {
  records_everything = true;
  for (ks_cuda_switch which = 0; which < KS_SWITCH_COUNT; which++)
    ks_cuda_switch_records(which, true);
}

bool ks_cuda_records_everything(void) { return KS_GET(records_everything); }

// Faults make a kernel's time unpredictable. Where the system has no such counters, there are none.
void ks_cuda_record_migrations(void) {
  static const CUpti_ActivityUnifiedMemoryCounterKind kinds[] = {
      UNIFIED(BYTES_TRANSFER_HTOD), UNIFIED(BYTES_TRANSFER_DTOH), UNIFIED(CPU_PAGE_FAULT_COUNT),
      UNIFIED(GPU_PAGE_FAULT)};
  if (atomic_exchange(&records_migrations, true)) return;
  ks_cuda_record_everything();
  CUpti_ActivityUnifiedMemoryCounterConfig counters[KS_COUNT(kinds)];
  for (size_t i = 0; i < KS_COUNT(kinds); i++)
    counters[i] = (CUpti_ActivityUnifiedMemoryCounterConfig){
        CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES, kinds[i], .enable = true};
  if (ks_cuda.cuptiActivityConfigureUnifiedMemoryCounter(counters, KS_COUNT(counters)) ==
          CUPTI_SUCCESS &&
      ks_cuda.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) == CUPTI_SUCCESS)
    ks_cuda.client->expect_migrations();
}

void ks_cuda_flush_records(bool force) {
  ks_cuda.cuptiActivityFlushAll(force ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
  if (force) report_dropped(NULL, 0);
}

void ks_cuda_stop_records(void) {
  has_stopped = true;
  for (ks_cuda_switch which = 0; which < KS_SWITCH_COUNT; which++)
    apply(which, ks_cuda.cuptiActivityDisable);
  if (ks_cuda.client->wants_calls) ks_cuda.cuptiActivityDisable(CUPTI_ACTIVITY_KIND_MEMORY2);
  if (records_migrations) ks_cuda.cuptiActivityDisable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
}

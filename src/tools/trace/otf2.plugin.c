#include "tools/trace/otf2_plugin.h"

#include <otf2/otf2.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

enum {
  EVENT_CHUNK = 256 << 10,
  DEFINITION_CHUNK = 4 << 20,
  EMPTY_TEXT = 0,
  MACHINE = 0,
  WORLD = 0
};

static OTF2_Archive *archive;
static OTF2_GlobalDefWriter *global;
static OTF2_ErrorCallback programs_handler;
static OTF2_StringRef text_count;
static const char *failure;
static uint64_t *members; // of a group, kept here since a failure leaves by a jump

// After a failed write the library uses memory that it has freed, so it is left at once and for
// good.
static jmp_buf escape;
#define UNLESS_FAILED                                                                              \
  if (failure) return;                                                                             \
  if (setjmp(escape)) return

static OTF2_ErrorCode note_failure(void *unused, const char *file, uint64_t line,
                                   const char *function, OTF2_ErrorCode code, const char *format,
                                   va_list arguments) {
  if (code <= OTF2_SUCCESS) return code;
  failure = OTF2_Error_GetDescription(code);
  longjmp(escape, 1);
}

static OTF2_FlushType always_flush(void *unused, OTF2_FileType type, OTF2_LocationRef location,
                                   void *writer, bool is_final) {
  return OTF2_FLUSH;
}

// Refusing a second chunk makes the library write out the first, which bounds its memory.
static void *only_chunk(void *unused, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                        uint64_t size) {
  return *chunk ? NULL : (*chunk = malloc(size));
}

static void free_chunk(void *unused, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                       bool is_final) {
  free(*chunk);
  *chunk = NULL;
}

static void open_archive(const char *folder, const char *name) {
  static const OTF2_FlushCallbacks flushing = {always_flush, NULL};
  static const OTF2_MemoryCallbacks memory = {only_chunk, free_chunk};
  failure = NULL;
  text_count = 0;
  programs_handler = OTF2_Error_RegisterCallback(note_failure, NULL);
  UNLESS_FAILED;
  archive = OTF2_Archive_Open(folder, name, OTF2_FILEMODE_WRITE, EVENT_CHUNK, DEFINITION_CHUNK,
                              OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
  OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
  OTF2_Archive_SetMemoryCallbacks(archive, &memory, NULL);
  OTF2_Archive_SetSerialCollectiveCallbacks(archive);
  OTF2_Archive_SetCreator(archive, "kscope " KS_VERSION);
  OTF2_Archive_OpenEvtFiles(archive);
}

static void open_location(ks_otf2_location *location, uint32_t id) {
  UNLESS_FAILED;
  location->writer = OTF2_Archive_GetEvtWriter(archive, id);
}

static void enter(const ks_otf2_location *location, uint64_t time, uint32_t region) {
  UNLESS_FAILED;
  OTF2_EvtWriter_Enter(location->writer, NULL, time, region);
}

static void leave(const ks_otf2_location *location, uint64_t time, uint32_t region) {
  UNLESS_FAILED;
  OTF2_EvtWriter_Leave(location->writer, NULL, time, region);
}

static void sample(const ks_otf2_location *location, uint64_t time, uint32_t metric, double value) {
  UNLESS_FAILED;
  OTF2_EvtWriter_Metric(location->writer, NULL, time, metric, 1, &(OTF2_Type){OTF2_TYPE_DOUBLE},
                        &(OTF2_MetricValue){.floating_point = value});
}

static void message(const ks_otf2_location *location, const ks_trace_event *event, uint32_t peer) {
  UNLESS_FAILED;
  (event->type == KS_SENDS ? OTF2_EvtWriter_MpiSend : OTF2_EvtWriter_MpiRecv)(
      location->writer, NULL, event->time, peer, WORLD, event->tag, event->bytes);
}

static void close_location(ks_otf2_location *location) {
  UNLESS_FAILED;
  OTF2_EvtWriter_GetNumberOfEvents(location->writer, &location->event_count);
  OTF2_Archive_CloseEvtWriter(archive, location->writer);
  location->writer = NULL;
}

static OTF2_StringRef text(const char *value) {
  OTF2_GlobalDefWriter_WriteString(global, text_count, value);
  return text_count++;
}

static void define_places(const ks_otf2_definitions *all) {
  OTF2_StringRef machine = text("machine"), node = text("node");
  OTF2_GlobalDefWriter_WriteSystemTreeNode(global, MACHINE, machine, machine,
                                           OTF2_UNDEFINED_SYSTEM_TREE_NODE);
  OTF2_SystemTreeNodeRef host = MACHINE;
  for (uint32_t id = 0; id < all->process_count; id++) {
    const ks_otf2_process *process = &all->processes[id];
    if (!id || process->host != process[-1].host)
      OTF2_GlobalDefWriter_WriteSystemTreeNode(global, ++host, text(process->host), node, MACHINE);
    OTF2_GlobalDefWriter_WriteLocationGroup(global, id, text(process->name),
                                            OTF2_LOCATION_GROUP_TYPE_PROCESS, host,
                                            OTF2_UNDEFINED_LOCATION_GROUP);
  }
  for (uint32_t id = 0; id < all->location_count; id++) {
    const ks_otf2_location *location = &all->locations[id];
    OTF2_LocationType type = location->type == KS_GPU_TRACK ? OTF2_LOCATION_TYPE_ACCELERATOR_STREAM
                             : location->type == KS_COUNTER_TRACK ? OTF2_LOCATION_TYPE_METRIC
                                                                  : OTF2_LOCATION_TYPE_CPU_THREAD;
    OTF2_GlobalDefWriter_WriteLocation(global, id, text(location->name), type,
                                       location->event_count, location->process);
  }
}

static OTF2_RegionRole role_of(ks_kind kind) {
  if (kind == KS_COPY || kind == KS_GPU_COPY) return OTF2_REGION_ROLE_DATA_TRANSFER;
  if (kind == KS_FENCE) return OTF2_REGION_ROLE_BARRIER;
  return ks_is_kernel(kind) ? OTF2_REGION_ROLE_LOOP : OTF2_REGION_ROLE_FUNCTION;
}

static OTF2_Paradigm paradigm_of(ks_kind kind) {
  static const OTF2_Paradigm others[KS_KIND_COUNT] = {
      [KS_API] = OTF2_PARADIGM_CUDA,        [KS_GPU_KERNEL] = OTF2_PARADIGM_CUDA,
      [KS_GPU_COPY] = OTF2_PARADIGM_CUDA,   [KS_OMP] = OTF2_PARADIGM_OPENMP,
      [KS_ACC] = OTF2_PARADIGM_OPENACC,     [KS_RAJA] = OTF2_PARADIGM_USER,
      [KS_PTHREAD] = OTF2_PARADIGM_PTHREAD, [KS_MPI] = OTF2_PARADIGM_MPI};
  return ks_kind_is(kind, KS_IS_FOREIGN) ? others[kind] : OTF2_PARADIGM_KOKKOS;
}

static void define_measures(const ks_otf2_definitions *all) {
  for (uint32_t id = 0; id < all->region_count; id++) {
    const ks_trace_label *region = &all->regions[id];
    OTF2_StringRef name = text(region->name);
    OTF2_GlobalDefWriter_WriteRegion(global, id, name, name, text(region->category),
                                     role_of(region->kind), paradigm_of(region->kind),
                                     OTF2_REGION_FLAG_NONE, EMPTY_TEXT, 0, 0);
  }
  for (uint32_t id = 0; id < all->metric_count; id++) {
    OTF2_StringRef name = text(all->metrics[id].name), unit = text(all->metrics[id].unit);
    OTF2_GlobalDefWriter_WriteMetricMember(global, id, name, EMPTY_TEXT, OTF2_METRIC_TYPE_OTHER,
                                           OTF2_METRIC_ABSOLUTE_POINT, OTF2_TYPE_DOUBLE,
                                           OTF2_BASE_DECIMAL, 0, unit);
    OTF2_GlobalDefWriter_WriteMetricClass(global, id, 1, &id, OTF2_METRIC_ASYNCHRONOUS,
                                          OTF2_RECORDER_KIND_ABSTRACT);
  }
}

// All messages are in one communicator, whose ranks are the processes in their order.
static void define_world(const ks_otf2_definitions *all) {
  enum { LOCATIONS, RANKS };
  uint32_t count = (uint32_t)all->process_count;
  if (!(members = calloc(count, sizeof *members))) failure = "out of memory";
  if (!members) return;
  for (uint32_t id = 0; id < count; id++) members[id] = all->processes[id].location;
  OTF2_GlobalDefWriter_WriteGroup(global, LOCATIONS, EMPTY_TEXT, OTF2_GROUP_TYPE_COMM_LOCATIONS,
                                  OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, count, members);
  for (uint32_t id = 0; id < count; id++) members[id] = id;
  OTF2_GlobalDefWriter_WriteGroup(global, RANKS, EMPTY_TEXT, OTF2_GROUP_TYPE_COMM_GROUP,
                                  OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, count, members);
  OTF2_GlobalDefWriter_WriteComm(global, WORLD, text("MPI_COMM_WORLD"), RANKS, OTF2_UNDEFINED_COMM,
                                 OTF2_COMM_FLAG_NONE);
}

static void define(const ks_otf2_definitions *all) {
  OTF2_Archive_OpenDefFiles(archive); // readers expect a file for each location, even an empty one
  for (uint32_t id = 0; id < all->location_count; id++)
    OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, id));
  OTF2_Archive_CloseDefFiles(archive);
  global = OTF2_Archive_GetGlobalDefWriter(archive);
  OTF2_GlobalDefWriter_WriteClockProperties(global, 1000000000, 0, all->length, all->date);
  text("");
  define_places(all);
  define_measures(all);
  if (all->has_messages) define_world(all);
}

static void finish(const ks_otf2_definitions *all) {
  UNLESS_FAILED;
  OTF2_Archive_CloseEvtFiles(archive);
  define(all);
  OTF2_Archive_Close(archive);
}

static bool close_archive(const ks_otf2_definitions *all, ks_error *error) {
  finish(all);
  free(members);
  members = NULL;
  OTF2_Error_RegisterCallback(programs_handler, NULL);
  if (failure) snprintf(error->text, sizeof error->text, "%s", failure);
  return !failure;
}

KS_EXPORT const ks_otf2_plugin kscope_plugin_otf2 = {KS_PLUGIN_HEAD(ks_otf2_plugin),
                                                     open_archive,
                                                     open_location,
                                                     enter,
                                                     leave,
                                                     sample,
                                                     message,
                                                     close_location,
                                                     close_archive};

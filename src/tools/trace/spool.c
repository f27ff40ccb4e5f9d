#include "tools/trace/spool.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/kept_file.h"
#include "base/machine.h"
#include "base/path.h"
#include "base/ticker.h"
#include "record/recorder.h"
#include "trace/format.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define FLUSH_PERIOD 0.25

_Static_assert((int)KS_SPOOL_SIZE <= (int)KS_TRACE_LARGEST_BLOCK, "a spool makes one block");

static pthread_mutex_t lock =
    PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP; // a signal handler may finalize
static ks_kept_file trace;
static const char *shown_path;

static uint32_t stream_count;
static ks_ticker flusher;

// The ticks and nanoseconds from the origin until now, or until an earlier date.
static ks_moment age_of(const ks_arena_header *header, double date) {
  ks_moment now = ks_clock_moment(), origin = header->origin;
  double share =
      date > origin.date && date < now.date ? (date - origin.date) / (now.date - origin.date) : 1;
  return (ks_moment){.ticks = (uint64_t)(share * (double)(now.ticks - origin.ticks)),
                     .nanoseconds =
                         (uint64_t)(share * (double)(now.nanoseconds - origin.nanoseconds))};
}

// Returns by how much the file grew, or -1.
static ssize_t write_block(int file, const ks_spool *spool, uint64_t filled, ks_moment age) {
  uint64_t written = KS_GET(spool->written), start = written % KS_SPOOL_SIZE;
  if (filled <= written || filled - written > KS_SPOOL_SIZE - start) return 0;
  ks_trace_block block = {spool->stream, (uint32_t)(filled - written), written, age.ticks,
                          age.nanoseconds};
  uint64_t checksum = ks_trace_block_checksum(&block, spool->bytes + start);
  bool is_written = ks_write_all(file, &block, sizeof block) &&
                    ks_write_all(file, spool->bytes + start, block.size) &&
                    ks_write_all(file, &checksum, sizeof checksum);
  return is_written ? (ssize_t)(sizeof block + block.size + sizeof checksum) : -1;
}

static bool write_header(int file, const ks_trace_header *header) {
  uint64_t checksum = ks_trace_header_checksum(header);
  return ks_write_all(file, header, sizeof *header) &&
         ks_write_all(file, &checksum, sizeof checksum);
}

static void close_file(void) {
  KS_SET(ks_recorder_trace_file()->path, NULL);
  ks_kept_file_close(&trace);
}

static void write_out(ks_spool *spool) {
  const ks_arena_header *header = ks_recorded();
  uint64_t filled = KS_ACQUIRE(spool->filled);
  if (!trace.path || filled == KS_GET(spool->written)) return;
  int descriptor = ks_kept_file_descriptor(&trace);
  ssize_t growth = descriptor >= 0 ? write_block(descriptor, spool, filled, age_of(header, 0)) : -1;
  if (growth < 0) {
    ks_say("cannot write %s: %s; the trace ends here, and the job goes on", shown_path,
           strerror(errno));
    ks_recorder_warn(KS_WARN_TRACE_CUT, "");
    close_file();
    return;
  }
  KS_ADD(ks_recorder_trace_file()->size, (uint64_t)growth);
  KS_PUBLISH(spool->written, filled);
}

void ks_spool_empty(ks_spool *spool) {
  int program_errno = errno;
  ks_own_work++;
  ks_write_guard guard = ks_writes_begin();
  pthread_mutex_lock(&lock);
  write_out(spool);
  uint64_t fresh = (KS_GET(spool->filled) / KS_SPOOL_SIZE + 1) * KS_SPOOL_SIZE;
  KS_PUBLISH(spool->written, fresh);
  KS_PUBLISH(spool->filled, fresh);
  pthread_mutex_unlock(&lock);
  ks_writes_end(&guard, false);
  ks_own_work--;
  errno = program_errno;
}

void ks_spools_flush(void) {
  pthread_mutex_lock(&lock);
  KS_EACH_RECORDED (ks_spool, spool, spools) write_out(spool);
  pthread_mutex_unlock(&lock);
}

ks_spool *ks_spool_create(void) {
  pthread_mutex_lock(&lock);
  ks_spool *spool = ks_recorder_take(sizeof *spool);
  if (spool) {
    spool->stream = stream_count++;
    KS_RECORD_ITEM(spools, spool);
  }
  pthread_mutex_unlock(&lock);
  return spool;
}

static ks_trace_header header_for(const char *run_id) {
  const ks_arena_header *arena = ks_recorded();
  uint64_t date = ks_clock_read(CLOCK_REALTIME);
  uint64_t age = ks_clock_nanoseconds() - arena->origin.nanoseconds;
  ks_trace_header header = {.magic = KS_TRACE_MAGIC,
                            .version = KS_TRACE_VERSION,
                            .header_size = sizeof header + sizeof(uint64_t),
                            .rank = KS_GET(arena->rank),
                            .world_size = KS_GET(arena->world_size),
                            .pid = arena->pid,
                            .origin_ticks = arena->origin.ticks,
                            .origin_date = date - age};
  snprintf(header.run_id, sizeof header.run_id, "%s", run_id);
  snprintf(header.program, sizeof header.program, "%s", arena->program);
  snprintf(header.host, sizeof header.host, "%s", ks_host_name());
  return header;
}

static bool is_from_run(const char *path, const char *run_id) {
  ks_buffer start = {0};
  ks_error ignored;
  ks_file_read(path, sizeof(ks_trace_header), &start, &ignored);
  bool is_from = start.size == sizeof(ks_trace_header) &&
                 strcmp(start.bytes + offsetof(ks_trace_header, run_id), run_id) == 0;
  ks_buffer_free(&start);
  return is_from;
}

bool ks_spools_open(const char **path, const char *run_id, ks_error *error) {
  const char *asked = *path;
  for (int number = 2; !ks_file_is_stream(*path) && is_from_run(*path, run_id); number++)
    *path = ks_path_tagged(asked, ks_format("run%d", number));
  shown_path = ks_path_shown(*path);
  ks_trace_header header = header_for(run_id);
  if (!ks_kept_file_create(&trace, *path) || !write_header(trace.descriptor, &header)) {
    ks_error_set(error, "cannot write %s: %s", shown_path, strerror(errno));
    close_file();
    return false;
  }
  ks_recorder_trace_file()->device = trace.device;
  ks_recorder_trace_file()->inode = trace.inode;
  KS_SET(ks_recorder_trace_file()->size, header.header_size);
  if (!ks_file_is_stream(*path))
    KS_PUBLISH(ks_recorder_trace_file()->path, ks_recorder_text(*path));
  return ks_ticker_start(&flusher, ks_spools_flush, FLUSH_PERIOD, error);
}

void ks_spools_close(void) {
  ks_ticker_stop(&flusher);
  pthread_mutex_lock(&lock);
  ks_spools_flush();
  close_file();
  pthread_mutex_unlock(&lock);
}

void ks_spools_rescue(ks_arena_view view, double end_date) {
  const char *path = ks_arena_text(view, KS_ACQUIRE(view.header->trace.path));
  int file = ks_kept_file_descriptor(
      &(ks_kept_file){path, -1, view.header->trace.device, view.header->trace.inode});
  if (file < 0) return;
  bool is_whole = ftruncate(file, (off_t)KS_GET(view.header->trace.size)) == 0; // of a torn block
  KS_EACH_LISTED (ks_spool, spool, view, spools)
    is_whole = is_whole && write_block(file, spool, KS_ACQUIRE(spool->filled),
                                       age_of(view.header, end_date)) >= 0;
  close(file);
}

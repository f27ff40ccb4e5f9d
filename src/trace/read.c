#include "trace/read.h"

#include "base/path.h"
#include "trace/decode.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool read_at(int descriptor, void *into, size_t size, uint64_t offset) {
  return pread(descriptor, into, size, (off_t)offset) == (ssize_t)size;
}

typedef enum { WHOLE, CUT, DAMAGED } block_state;

static size_t checksum_size(const ks_trace_file *file) {
  return file->header.version >= 2 ? sizeof(uint64_t) : 0;
}

// Version 1 has no checksum, but its records never hold such a run, which a lost page leaves.
static bool has_run_of_zeros(const uint8_t *bytes, size_t size) {
  static const uint8_t zeros[64];
  return memmem(bytes, size, zeros, sizeof zeros);
}

static bool is_intact(const ks_trace_file *file, const ks_trace_block *block,
                      const uint8_t *bytes) {
  if (!checksum_size(file)) return !has_run_of_zeros(bytes, block->size);
  uint64_t checksum = ks_trace_block_checksum(block, bytes);
  return memcmp(bytes + block->size, &checksum, sizeof checksum) == 0;
}

static uint8_t *room_for_a_block(void) {
  return ks_zeroed(KS_TRACE_LARGEST_BLOCK + sizeof(uint64_t), 1);
}

static uint64_t stored_size(const ks_trace_file *file, const ks_trace_block *block) {
  return sizeof *block + block->size + checksum_size(file);
}

static block_state read_block(int descriptor, const ks_trace_file *file, uint64_t offset,
                              ks_trace_block *block, uint8_t *bytes) {
  if (!read_at(descriptor, block, sizeof *block, offset)) return CUT;
  if (block->size == 0 || block->size > KS_TRACE_LARGEST_BLOCK) return DAMAGED;
  if (!read_at(descriptor, bytes, block->size + checksum_size(file), offset + sizeof *block))
    return CUT;
  return is_intact(file, block, bytes) ? WHOLE : DAMAGED;
}

// The last block gives the best measure of a tick.
static void survey(int descriptor, ks_trace_file *file) {
  uint8_t *bytes = room_for_a_block();
  ks_trace_block block;
  block_state state;
  file->tick_length = 1;
  file->size = file->header.header_size;
  while ((state = read_block(descriptor, file, file->size, &block, bytes)) == WHOLE) {
    file->size += stored_size(file, &block);
    if (!block.ticks || !block.nanoseconds) continue;
    file->tick_length = (double)block.nanoseconds / (double)block.ticks;
    file->end_ticks = block.ticks;
  }
  file->is_damaged = state == DAMAGED;
  free(bytes);
}

static bool has_intact_header(int descriptor, const ks_trace_file *file) {
  uint64_t checksum;
  return !checksum_size(file) ||
         (read_at(descriptor, &checksum, sizeof checksum, sizeof file->header) &&
          checksum == ks_trace_header_checksum(&file->header));
}

static bool read_header(int descriptor, ks_trace_file *file, ks_error *error) {
  ks_trace_header *header = &file->header;
  if (descriptor < 0)
    return KS_FAIL(error, "cannot read %s: %s", ks_path_shown(file->path), strerror(errno));
  if (!read_at(descriptor, header, sizeof *header, 0) ||
      memcmp(header->magic, KS_TRACE_MAGIC, sizeof header->magic) != 0 ||
      header->header_size < sizeof *header || header->rank < 0)
    return KS_FAIL(error, "%s is not a kscope trace; kscope run --tools trace makes one",
                   ks_path_shown(file->path));
  if (header->version > KS_TRACE_VERSION)
    return KS_FAIL(error, "%s is a trace of version %u, and this kscope reads up to %d",
                   ks_path_shown(file->path), header->version, KS_TRACE_VERSION);
  if (!has_intact_header(descriptor, file))
    return KS_FAIL(error, "the header of %s is damaged", ks_path_shown(file->path));
  header->run_id[sizeof header->run_id - 1] = header->host[sizeof header->host - 1] =
      header->program[sizeof header->program - 1] = '\0';
  survey(descriptor, file);
  return true;
}

bool ks_trace_survey(ks_trace_file *file, const char *path, ks_error *error) {
  *file = (ks_trace_file){.path = path};
  int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  bool good = read_header(descriptor, file, error);
  if (descriptor >= 0) close(descriptor);
  return good;
}

static int by_rank(const void *a, const void *b) {
  return ks_descending(((const ks_trace_file *)b)->header.rank,
                       ((const ks_trace_file *)a)->header.rank);
}

static bool check_ranks(const ks_traces *traces, ks_error *error) {
  bool is_one_run = true;
  for (size_t i = 1; i < traces->files.count; i++) {
    const ks_trace_file *file = &traces->files.at[i], *before = file - 1;
    if (file->header.rank == before->header.rank)
      return KS_FAIL(error, "%s and %s are both traces of rank %d", ks_path_shown(before->path),
                     ks_path_shown(file->path), file->header.rank);
    is_one_run &= strcmp(file->header.run_id, before->header.run_id) == 0;
  }
  if (!is_one_run) ks_say("the traces come from different runs");
  return true;
}

bool ks_traces_open(ks_traces *traces, const ks_strings *paths, ks_trace_namer *name,
                    ks_error *error) {
  *traces = (ks_traces){.origin_date = UINT64_MAX, .name = name};
  bool good = true;
  for (size_t i = 0; good && i < paths->count; i++) {
    ks_trace_file file;
    good = ks_trace_survey(&file, paths->at[i], error);
    KS_APPEND(traces->files, file);
    traces->origin_date = KS_MIN(traces->origin_date, file.header.origin_date);
  }
  KS_SORT(traces->files, by_rank);
  good = good && check_ranks(traces, error);
  if (!good) ks_traces_close(traces);
  return good;
}

static void play(const ks_trace_file *file, ks_decoder *decoder) {
  uint8_t *bytes = room_for_a_block();
  int descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
  uint64_t offset = file->header.header_size;
  ks_trace_block block;
  while (offset < file->size && read_block(descriptor, file, offset, &block, bytes) == WHOLE &&
         ks_decoder_take(decoder, &block, bytes))
    offset += stored_size(file, &block);
  bool is_finished = ks_decoder_close(decoder);
  if (offset < file->size || file->is_damaged)
    ks_say("%s is damaged after byte %llu, and is taken up to there", ks_path_shown(file->path),
           (unsigned long long)offset);
  else if (!is_finished)
    ks_say("%s ends before its run did; frames that were open end with it",
           ks_path_shown(file->path));
  if (descriptor >= 0) close(descriptor);
  free(bytes);
}

void ks_traces_play(const ks_traces *traces, const ks_trace_sink *sink) {
  uint32_t track_count = 0;
  KS_EACH (file, traces->files) play(file, ks_decoder_open(traces, file, sink, &track_count));
}

void ks_traces_close(ks_traces *traces) {
  free(traces->files.at);
  *traces = (ks_traces){0};
}

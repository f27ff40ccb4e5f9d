// The trace file, which docs/timelines.md describes: a header, then blocks. The blocks of one
// stream join into records, and each stream defines the labels that it uses. Numbers are
// little-endian. From version 2, the header and each block are followed by their checksum.
#pragma once
#include "base/compiler.h"

#define KS_TRACE_MAGIC "kscope-trace\r\n\032"
enum { KS_TRACE_VERSION = 2, KS_TRACE_LARGEST_BLOCK = 1 << 16 };

typedef struct {
  char magic[16];
  uint32_t version, header_size;
  int32_t rank, world_size, pid, spare;
  uint64_t origin_ticks, origin_date; // the date in nanoseconds since 1970
  char run_id[72], host[72], program[80];
} ks_trace_header;

typedef struct {
  uint32_t stream, size;
  uint64_t position;           // in the stream; a block that a rescue has repeated goes back
  uint64_t ticks, nanoseconds; // when it was written, since the origin
} ks_trace_block;

_Static_assert(sizeof(ks_trace_header) == 280 && sizeof(ks_trace_block) == 32 &&
                   __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "these structs are the file's layout");

uint64_t ks_trace_header_checksum(const ks_trace_header *header);
uint64_t ks_trace_block_checksum(const ks_trace_block *block, const uint8_t *bytes);

// A record starts with a number whose two lowest bits are its shape. Times are ticks since the
// stream's last record.
enum {
  KS_TRACE_BEGIN, // above the shape, the label's id; then the time
  KS_TRACE_END,   // above the shape, the time
  KS_TRACE_OTHER, // above the shape, a ks_trace_record; then the time, a size and that many bytes
  KS_TRACE_SHAPE_BITS = 2
};

// The numbers of each, and then its text. Readers skip records that they do not know.
typedef enum {
  KS_TRACE_LABEL,         // id, Kokkos's device id; "kind\0label", or "unit\0name" for a counter
  KS_TRACE_BYTES,         // that the next frame copies
  KS_TRACE_INSTANT,       // label
  KS_TRACE_SECTION_START, // label, key
  KS_TRACE_SECTION_STOP,  // key
  KS_TRACE_SAMPLE,        // label, the bits of a double
  KS_TRACE_LAUNCH,        // correlation
  KS_TRACE_WORK,          // label, correlation, device, stream, start and length in ns, bytes
  KS_TRACE_FINISH,
  KS_TRACE_SEND,   // the peer's rank in MPI_COMM_WORLD, tag, bytes
  KS_TRACE_RECEIVE // the same
} ks_trace_record;

enum { KS_VARINT_SIZE = 10, KS_TRACE_MOST_NUMBERS = 7 };

// Seven bits to a byte, lowest first, as protobuf has it too.
KS_INLINE uint8_t *ks_put_varint(uint8_t *at, uint64_t number) {
  for (; number > 0x7f; number >>= 7) *at++ = (uint8_t)(number | 0x80);
  *at++ = (uint8_t)number;
  return at;
}

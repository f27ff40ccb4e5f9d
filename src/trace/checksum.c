// Stored traces depend on this arithmetic, so it is apart from the hashes that may change.
#include "trace/format.h"

#include <string.h>

static uint64_t with_word(uint64_t sum, uint64_t word) {
  sum = (sum ^ word) * 0x9e3779b97f4a7c15;
  return sum ^ sum >> 32;
}

static uint64_t with_bytes(uint64_t sum, const void *start, size_t size) {
  const uint8_t *bytes = start;
  uint64_t word;
  for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
    memcpy(&word, bytes, sizeof word);
    sum = with_word(sum, word);
  }
  word = 0;
  memcpy(&word, bytes, size);
  return with_word(sum, word);
}

uint64_t ks_trace_header_checksum(const ks_trace_header *header) {
  return with_bytes(1, header, sizeof *header);
}

uint64_t ks_trace_block_checksum(const ks_trace_block *block, const uint8_t *bytes) {
  return with_bytes(with_bytes(1, block, sizeof *block), bytes, block->size);
}

// Reading memory that may be gone: another thread's stack, or a library that was just closed. Safe
// in a signal handler, and never faults.
#pragma once

#include "base/compiler.h"

#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum { KS_PEEK_BYTES = 512 };

typedef struct {
  uintptr_t safe_start, safe_end; // what is known to be readable, and needs no system call
  uintptr_t copied;               // the address of `bytes`, or 0
  char bytes[KS_PEEK_BYTES];
} ks_peeker;

static inline bool ks_peek_bytes(uintptr_t address, void *bytes, size_t size) {
  struct iovec to = {bytes, size}, from = {(void *)address, size};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == (ssize_t)size;
}

__attribute__((no_sanitize("address", "thread"))) static inline bool
ks_peek(ks_peeker *peeker, uintptr_t address, uintptr_t *word) {
  if (address % sizeof *word) return false;
  if (address >= peeker->safe_start && address < peeker->safe_end) {
    *word = *(const uintptr_t *)address;
    return true;
  }
  uintptr_t block = address - address % KS_PEEK_BYTES;
  if (block != peeker->copied)
    peeker->copied = ks_peek_bytes(block, peeker->bytes, KS_PEEK_BYTES) ? block : 0;
  if (peeker->copied) memcpy(word, peeker->bytes + (address - block), sizeof *word);
  return peeker->copied;
}

#include "base/arena.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { STEP = 64 << 10, LONGEST_STEP = 4 << 20 };

// Space is allocated before it is touched, since a store into a full tmpfs raises SIGBUS. The file
// is reopened each time: a descriptor kept open could be closed and reused by the program.
static bool extend_file(const ks_arena *arena, size_t size) {
  struct rlimit largest;
  if (getrlimit(RLIMIT_FSIZE, &largest) == 0 && size > largest.rlim_cur) {
    errno = EFBIG;
    return false;
  }
  int file = open(arena->path, O_RDWR | O_CLOEXEC);
  if (file < 0) return false;
  int cause;
  do cause = posix_fallocate(file, (off_t)arena->usable, (off_t)(size - arena->usable));
  while (cause == EINTR);
  bool mapped =
      !cause && mmap(arena->base + arena->usable, size - arena->usable, PROT_READ | PROT_WRITE,
                     MAP_SHARED | MAP_FIXED, file, (off_t)arena->usable) != MAP_FAILED;
  close(file);
  if (cause) errno = cause;
  return mapped;
}

static bool make_usable(ks_arena *arena, size_t needed) {
  size_t size = KS_MAX(needed, arena->usable + KS_MIN(arena->usable / 2, LONGEST_STEP));
  size = KS_MIN((size + STEP - 1) / STEP * STEP, arena->reserved);
  if (size < needed) return false;
  int cancel_state; // the caller holds a lock
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  bool grown = *arena->path && extend_file(arena, size);
  pthread_setcancelstate(cancel_state, NULL);
  // Without its file the arena carries on in private memory; only a crash report would notice.
  if (!grown && (arena->usable > 0 || !*arena->path)) {
    arena->has_outgrown_file |= *arena->path != '\0';
    *arena->path = '\0';
    grown =
        mprotect(arena->base + arena->usable, size - arena->usable, PROT_READ | PROT_WRITE) == 0;
  }
  if (grown) arena->usable = size;
  return grown;
}

static bool create_file(ks_arena *arena, const char *path) {
  snprintf(arena->path, sizeof arena->path, "%s", path);
  int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  return file >= 0 && close(file) == 0;
}

bool ks_arena_open(ks_arena *arena, const char *path, size_t limit, ks_error *error) {
  // Under an address-space limit, take a share that the program will not miss.
  struct rlimit addresses;
  if (getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur / 32 < limit)
    limit = KS_MAX(addresses.rlim_cur / 32 / STEP, 1) * STEP;
  void *base = mmap(NULL, limit, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (base == MAP_FAILED) return KS_FAIL(error, "cannot reserve memory: %s", strerror(errno));

  *arena = (ks_arena){.base = base, .reserved = limit};
  if ((!path || create_file(arena, path)) && make_usable(arena, STEP)) return true;
  ks_error_set(error, "cannot allocate %s: %s", path ? path : "memory", strerror(errno));
  munmap(base, limit);
  return false;
}

void *ks_arena_take(ks_arena *arena, size_t size, size_t alignment) {
  size_t start = (arena->used + alignment - 1) & ~(alignment - 1);
  if (start + size > arena->usable && !make_usable(arena, start + size)) return NULL;
  arena->used = start + size;
  return arena->base + start;
}

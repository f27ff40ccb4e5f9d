#include "tools/meters/own_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static _Atomic bool is_counting; // only if needed, since all threads would share the count
static _Atomic uint64_t own_bytes;

void ks_note_own_reading(size_t bytes) {
  if (KS_GET(is_counting)) own_bytes += bytes;
}

uint64_t ks_own_bytes_read(void) {
  if (!KS_GET(is_counting)) KS_SET(is_counting, true);
  return own_bytes;
}

int ks_descriptor_set_aside(int descriptor) {
  enum { HIGH_ENOUGH = 1024 };
  struct rlimit limit = {0};
  if (descriptor < 0 || getrlimit(RLIMIT_NOFILE, &limit) != 0) return descriptor;
  int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, (int)KS_MIN(limit.rlim_cur / 2, HIGH_ENOUGH));
  close(descriptor);
  if (moved < 0) errno = EMFILE;
  return moved;
}

int ks_open_aside(const char *path) {
  return ks_descriptor_set_aside(open(path, O_RDONLY | O_CLOEXEC));
}

bool ks_reread_text(int file, char *text, size_t room) {
  ssize_t size = syscall(SYS_pread64, file, text, room - 1, 0); // pread could be cancelled
  if (size <= 0) return false;
  ks_note_own_reading((size_t)size);
  text[size] = '\0';
  return true;
}

bool ks_reread_numbers(int file, uint64_t *numbers, size_t count) {
  char text[512];
  if (!ks_reread_text(file, text, sizeof text)) return false;
  char *at = text;
  for (size_t i = 0; i < count; i++) numbers[i] = strtoull(at + strcspn(at, "0123456789"), &at, 10);
  return true;
}

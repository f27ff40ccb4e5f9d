#include "base/file.h"

#include "base/clock.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

// The program may have made its output non-blocking.
static bool has_room_soon(int descriptor) {
  enum { PATIENCE_IN_MILLISECONDS = 10000 };
  return poll(&(struct pollfd){descriptor, POLLOUT, 0}, 1, PATIENCE_IN_MILLISECONDS) != 0;
}

static bool write_fully(int descriptor, const char *bytes, size_t size) {
  while (size > 0) {
    ssize_t written = write(descriptor, bytes, size);
    if (written < 0 && (errno == EINTR || (errno == EAGAIN && has_room_soon(descriptor)))) continue;
    if (written < 0) return false;
    bytes += written;
    size -= written;
  }
  return true;
}

static sigset_t signals_of_writes(void) {
  sigset_t fatal;
  sigemptyset(&fatal);
  sigaddset(&fatal, SIGPIPE);
  sigaddset(&fatal, SIGXFSZ);
  return fatal;
}

ks_write_guard ks_writes_begin(void) {
  ks_write_guard guard;
  sigset_t fatal = signals_of_writes();
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guard.cancel_state);
  pthread_sigmask(SIG_BLOCK, &fatal, &guard.mask);
  return guard;
}

void ks_writes_end(const ks_write_guard *guard, bool have_failed) {
  int cause = errno;
  sigset_t fatal = signals_of_writes();
  if (have_failed) sigtimedwait(&fatal, NULL, &(struct timespec){0});
  pthread_sigmask(SIG_SETMASK, &guard->mask, NULL);
  pthread_setcancelstate(guard->cancel_state, NULL);
  errno = cause;
}

bool ks_write_all(int descriptor, const void *bytes, size_t size) {
  ks_write_guard guard = ks_writes_begin();
  bool written = write_fully(descriptor, bytes, size);
  ks_writes_end(&guard, !written && (errno == EPIPE || errno == EFBIG));
  return written;
}

static bool cannot_write(const char *path, ks_error *error) {
  return KS_FAIL(error, "cannot write %s: %s", ks_path_shown(path), strerror(errno));
}

// Such a name may lead to a regular file, but to one that others are writing to.
static int descriptor_named_by(const char *path) {
  if (strcmp(path, "/dev/stdout") == 0) return STDOUT_FILENO;
  if (strcmp(path, "/dev/stderr") == 0) return STDERR_FILENO;
  bool is_numbered = ks_starts_with(path, "/dev/fd/") || ks_starts_with(path, "/proc/self/fd/");
  return is_numbered ? (int)strtol(ks_path_name(path), NULL, 10) : -1;
}

bool ks_file_is_stream(const char *path) {
  struct stat status;
  return descriptor_named_by(path) >= 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

static int open_stream(const char *path) {
  int descriptor = descriptor_named_by(path);
  return descriptor >= 0 ? fcntl(descriptor, F_DUPFD_CLOEXEC, 0) : open(path, O_WRONLY | O_CLOEXEC);
}

// Renaming over a symbolic link would replace the link and not the file that it names.
static const char *final_target(const char *path) {
  const char *resolved = ks_path_resolved(path);
  return resolved ? resolved : path;
}

static int open_temporary(const char *beside, const char **temporary) {
  *temporary = ks_format("%s/.kscope-%ld-%llx.tmp", ks_path_folder(beside), (long)getpid(),
                         (unsigned long long)ks_clock_nanoseconds());
  return open(*temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

int ks_file_create(const char *path) {
  if (ks_file_is_stream(path)) return open_stream(path);
  const char *target = final_target(path);
  if (access(target, W_OK) == 0) unlink(target);
  return open(target, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
}

bool ks_output_open(ks_output *output, const char *path, ks_error *error) {
  *output = (ks_output){.path = path};
  output->descriptor = ks_file_is_stream(path)
                           ? open_stream(path)
                           : open_temporary(final_target(path), &output->temporary);
  return output->descriptor >= 0 || cannot_write(path, error);
}

static void write_out(ks_output *output, const ks_buffer *content) {
  if (!output->failure && !ks_write_all(output->descriptor, content->bytes, content->size))
    output->failure = errno;
}

static void write_pending(ks_output *output, bool is_last) {
  if (output->filter) output->filter(output->filter_state, &output->pending, is_last);
  write_out(output, &output->pending);
  ks_buffer_cut(&output->pending, 0);
}

void ks_output_drain(ks_output *output) {
  enum { MUCH = 1 << 18 };
  if (output->pending.size >= MUCH) write_pending(output, false);
}

bool ks_output_close(ks_output *output, ks_error *error) {
  write_pending(output, true);
  ks_buffer_free(&output->pending);
  if (close(output->descriptor) != 0 && !output->failure) output->failure = errno;
  if (!output->failure && output->temporary &&
      rename(output->temporary, final_target(output->path)) != 0)
    output->failure = errno;
  if (!output->failure) return true;
  if (output->temporary) unlink(output->temporary);
  errno = output->failure;
  return cannot_write(output->path, error);
}

bool ks_file_write(const char *path, const ks_buffer *content, ks_error *error) {
  ks_output output;
  if (!ks_output_open(&output, path, error)) return false;
  write_out(&output, content);
  return ks_output_close(&output, error);
}

bool ks_file_check_writable(const char *path, ks_error *error) {
  if (ks_is_folder(path) || ks_ends_with(path, "/")) {
    errno = EISDIR;
    return cannot_write(path, error);
  }
  if (access(path, W_OK) != 0 && errno != ENOENT) return cannot_write(path, error);
  if (ks_file_is_stream(path)) return true;
  // Thousands of ranks ask at once, so nothing is created. /proc grants access but takes no file.
  const char *folder = ks_path_folder(final_target(path));
  struct statfs volume;
  if (access(ks_format("%s/.", folder), W_OK) != 0 || statfs(folder, &volume) != 0)
    return cannot_write(path, error);
  errno = EACCES;
  return (volume.f_type != PROC_SUPER_MAGIC && volume.f_type != SYSFS_MAGIC) ||
         cannot_write(path, error);
}

bool ks_read_all(int descriptor, size_t limit, ks_buffer *content) {
  char block[16384];
  while (limit > 0) {
    ssize_t size = read(descriptor, block, KS_MIN(sizeof block, limit));
    if (size < 0 && errno == EINTR) continue;
    if (size <= 0) return size == 0;
    ks_put_bytes(content, block, size);
    limit -= size;
  }
  return true;
}

bool ks_file_read(const char *path, size_t limit, ks_buffer *content, ks_error *error) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  bool done = descriptor >= 0 && ks_read_all(descriptor, limit, content);
  if (!done) ks_error_set(error, "cannot read %s: %s", ks_path_shown(path), strerror(errno));
  if (descriptor >= 0) close(descriptor);
  return done;
}

bool ks_file_read_whole(const char *path, size_t mebibytes, ks_buffer *content, ks_error *error) {
  size_t limit = mebibytes << 20;
  struct stat status;
  bool is_too_large = stat(path, &status) == 0 && (size_t)status.st_size > limit;
  if (!is_too_large && !ks_file_read(path, limit + 1, content, error)) return false;
  return (!is_too_large && content->size <= limit) ||
         KS_FAIL(error, "%s is larger than the limit of %zu MiB", ks_path_shown(path), mebibytes);
}

const char *ks_path_of_rank(const char *path, int rank, int world_size) {
  return world_size > 1 && !ks_file_is_stream(path) ? ks_path_tagged(path, ks_format("%d", rank))
                                                    : path;
}

const char *ks_file_start(const char *path, size_t limit) {
  ks_buffer content = {0};
  ks_error leaves_it_empty;
  ks_file_read(path, limit, &content, &leaves_it_empty);
  return ks_buffer_intern(&content);
}

double ks_file_date(const char *path) {
  struct stat status;
  return stat(path, &status) == 0
             ? (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec * 1e-9
             : 0;
}

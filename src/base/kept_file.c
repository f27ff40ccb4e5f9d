#include "base/kept_file.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

// In the place of a closed standard stream, the file would get what the program prints.
static int above_standard_streams(int descriptor) {
  if (descriptor < 0 || descriptor > STDERR_FILENO) return descriptor;
  int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(descriptor);
  return moved;
}

static bool is_the_file(const ks_kept_file *file) {
  struct stat status;
  return fstat(file->descriptor, &status) == 0 && status.st_dev == file->device &&
         status.st_ino == file->inode;
}

bool ks_kept_file_create(ks_kept_file *file, const char *path) {
  int descriptor = above_standard_streams(ks_file_create(path));
  struct stat status;
  if (descriptor < 0 || fstat(descriptor, &status) != 0) return false;
  *file = (ks_kept_file){path, descriptor, status.st_dev, status.st_ino};
  return true;
}

int ks_kept_file_descriptor(ks_kept_file *file) {
  if (is_the_file(file)) return file->descriptor;
  file->descriptor =
      above_standard_streams(open(file->path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK));
  if (file->descriptor < 0 || is_the_file(file)) return file->descriptor;
  close(file->descriptor);
  errno = ESTALE;
  return file->descriptor = -1;
}

void ks_kept_file_close(ks_kept_file *file) {
  if (file->path && is_the_file(file)) close(file->descriptor);
  file->path = NULL;
}

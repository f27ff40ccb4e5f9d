#include "base/path.h"

#include "base/intern.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool ks_is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool ks_folder_make(const char *path, ks_error *error) {
  for (const char *end = path; *end;) {
    end += 1 + strcspn(end + 1, "/");
    const char *part = ks_intern_bytes(path, end - path);
    if (!ks_is_folder(part) && mkdir(part, 0777) != 0 && !(errno == EEXIST && ks_is_folder(part)))
      return KS_FAIL(error, "cannot create %s: %s", ks_path_shown(part), strerror(errno));
  }
  return true;
}

void ks_folder_remove(const char *path) {
  ks_strings files = ks_folder_list(path, "", "");
  KS_EACH (file, files) unlink(*file);
  free(files.at);
  rmdir(path);
}

static int by_version(const void *a, const void *b) {
  return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

ks_strings ks_folder_list(const char *folder, const char *prefix, const char *suffix) {
  ks_strings paths = {0};
  DIR *listing = opendir(folder);
  if (!listing) return paths;
  for (const struct dirent *entry; (entry = readdir(listing));)
    if (ks_starts_with(entry->d_name, prefix) && ks_ends_with(entry->d_name, suffix))
      KS_APPEND(paths, ks_format("%s/%s", folder, entry->d_name));
  closedir(listing);
  KS_SORT(paths, by_version);
  return paths;
}

const char *ks_path_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char *ks_path_folder(const char *path) {
  const char *slash = strrchr(path, '/');
  if (!slash) return ".";
  return slash == path ? "/" : ks_intern_bytes(path, slash - path);
}

const char *ks_path_absolute(const char *path) {
  char here[PATH_MAX];
  if (*path == '/' || !getcwd(here, sizeof here)) return ks_intern(path);
  if (strcmp(path, ".") == 0) return ks_intern(here);
  return ks_format("%s/%s", here, path);
}

const char *ks_path_tagged(const char *path, const char *tag) {
  const char *dot = strrchr(ks_path_name(path), '.');
  if (!dot) dot = path + strlen(path);
  return ks_format("%.*s.%s%s", (int)(dot - path), path, tag, dot);
}

const char *ks_path_resolved(const char *path) {
  char resolved[PATH_MAX];
  return realpath(path, resolved) ? ks_intern(resolved) : NULL;
}

const char *ks_path_shown(const char *path) {
  int cause = errno;
  char here[PATH_MAX];
  bool below = getcwd(here, sizeof here) && ks_starts_with(path, here) && path[strlen(here)] == '/';
  errno = cause;
  return below ? path + strlen(here) + 1 : path;
}

const char *ks_path_tidied(const char *path) {
  if (!strstr(path, "./")) return ks_intern(path);
  ks_strings parts = {0};
  for (const char *at = path; *at; at += strspn(at, "/")) {
    const char *part = ks_intern_bytes(at, strcspn(at, "/"));
    const char *last = parts.count ? parts.at[parts.count - 1] : "";
    if (strcmp(part, "..") == 0 && *last && strcmp(last, "..") != 0)
      parts.count--;
    else if (strcmp(part, ".") != 0)
      KS_APPEND(parts, part);
    at += strlen(part);
  }
  const char *tidied = ks_join(&parts, "/"), *real = ks_path_resolved(path);
  free(parts.at);
  return real && real != ks_path_resolved(tidied) ? ks_intern(path) : tidied;
}

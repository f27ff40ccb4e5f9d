#include "base/process.h"

#include "base/file.h"
#include "base/intern.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_STATUS = 512, MOST_ANCESTORS = 1000 };

// Negative if the process has ended.
static int parent_of(int pid) {
  ks_buffer status = {0};
  ks_error gone;
  ks_file_read(ks_format("/proc/%d/stat", pid), LONGEST_STATUS, &status, &gone);
  // "PID (NAME) STATE PARENT", where the name may hold any character.
  const char *name_end = strrchr(ks_buffer_text(&status), ')');
  bool is_running = name_end && strlen(name_end) > 4 && name_end[2] != 'Z';
  int parent = is_running ? (int)strtol(name_end + 4, NULL, 10) : -1;
  ks_buffer_free(&status);
  return parent;
}

bool ks_process_is_running(int pid) { return parent_of(pid) >= 0; }

bool ks_process_descends_from(int pid, int ancestor) {
  for (int step = 0; pid > 0 && pid != ancestor && step < MOST_ANCESTORS; step++)
    pid = parent_of(pid);
  return pid == ancestor;
}

bool ks_an_ancestor_has_mapped(const char *text) {
  bool has_mapped = false;
  for (int pid = getppid(), step = 0; pid > 1 && !has_mapped && step < MOST_ANCESTORS;
       pid = parent_of(pid), step++) {
    ks_buffer maps = {0};
    ks_error is_another_users;
    ks_file_read(ks_format("/proc/%d/maps", pid), SIZE_MAX, &maps, &is_another_users);
    has_mapped = strstr(ks_buffer_text(&maps), text);
    ks_buffer_free(&maps);
  }
  return has_mapped;
}

ks_strings ks_own_command_line(void) {
  ks_buffer text = {0};
  ks_error leaves_it_empty;
  ks_file_read("/proc/self/cmdline", SIZE_MAX, &text, &leaves_it_empty);
  ks_strings words = {0};
  for (size_t at = 0; at < text.size; at += strlen(text.bytes + at) + 1)
    KS_APPEND(words, ks_intern(text.bytes + at));
  ks_buffer_free(&text);
  return words;
}

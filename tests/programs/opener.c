// Opens a tool by Kokkos's rules, and takes the named steps between its start and its end.
// Built with OLD_KOKKOS, it has the rules from before Kokkos 3.7.
#include "steps.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

static void *tool;
static char **own_words;
static const struct { char name[64]; } host = {"Host"};

#define HOOK(name, ...) ((void (*)(__VA_ARGS__))dlsym(tool, "kokkosp_" name))

static const char *tool_list(void) {
  const char *old = getenv("KOKKOS_PROFILE_LIBRARY");
#ifndef OLD_KOKKOS
  const char *list = getenv("KOKKOS_TOOLS_LIBS");
  if (old) fputs("deprecated\n", stderr);
  if (old && list && strcmp(old, list) != 0) abort();
  if (list) return list;
#endif
  return old;
}

static void initialize(void) {
  HOOK("init_library", int, uint64_t, uint32_t, void *)(0, 20240906, 0, NULL);
  HOOK("parse_args", int, char **)(1, own_words);
}

static void finalize(void) { HOOK("finalize_library", void)(); }

static void kernel(void) {
  uint64_t id = 0;
  HOOK("begin_parallel_for", const char *, uint32_t, uint64_t *)("work", 1, &id);
  HOOK("end_parallel_for", uint64_t)(id);
}

static void allocate(void) {
  static uintptr_t address;
  HOOK("allocate_data", __typeof__(host), const char *, void *, uint64_t)
  (host, "view", (void *)(address += 64), 64);
}

static void reuse_descriptors(void) {
  enum { MANY = 16 };
  for (int number = 3; number < MANY; number++) close(number);
  for (int number = 3; number < MANY; number++)
    if (open("own.txt", O_WRONLY | O_CREAT | O_APPEND, 0666) != number) exit(3);
}

static void print(void) {
  if (write(STDOUT_FILENO, "printed\n", 8) < 0) fputs("no output\n", stderr);
}

// Runs $HELPER, and waits for it.
static void helper(void) {
  pid_t child = fork();
  if (child == 0) _exit(execl("/bin/sh", "sh", "-c", "eval \"$HELPER\"", NULL));
  int status;
  if (waitpid(child, &status, 0) != child || status != 0) exit(4);
}

static const named_step steps[] = {
    {"initialize", initialize}, {"finalize", finalize},       {"kernel", kernel},
    {"allocate", allocate},     {"reuse", reuse_descriptors}, {"print", print},
    {"helper", helper}};

int main(int count, char **words) {
  own_words = words;
  const char *list = tool_list();
  if (!list || !(tool = dlopen(list, RTLD_NOW | RTLD_GLOBAL))) return 5;
  initialize();
  for (int i = 1; i < count; i++) STEP_NAMED(steps, words[i])();
  finalize();
  return 0;
}

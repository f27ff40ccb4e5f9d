#include "cli/program.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/text.h"
#include "symbols/elf_file.h"

#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_executable(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

const char *ks_program_find(const char *command) {
  if (strchr(command, '/')) return is_executable(command) ? command : NULL;
  const char *search = getenv("PATH"), *found = NULL;
  ks_strings folders = ks_split(search ? search : "/bin:/usr/bin", ":");
  KS_EACH (folder, folders)
    if (!found && is_executable(ks_format("%s/%s", *folder, command)))
      found = ks_format("%s/%s", *folder, command);
  free(folders.at);
  return found;
}

static void look_for_kokkos(ks_program *program, const char *path) {
  ks_view file = ks_elf_map(path);
  ks_kokkos_sign sign = ks_kokkos_sign_in(file, path == program->path);
  if (sign > program->kokkos) program->kokkos_file = path;
  program->kokkos = KS_MAX(program->kokkos, sign);
  program->can_load_tools |= sign && ks_view_holds(ks_elf_section(file, ".dynstr"), "dlopen");
  ks_elf_unmap(file);
}

// The dynamic loader resolves the libraries as it would for a run, and executes none of their code.
static void list_libraries(ks_program *program, const char *loader) {
  int ends[2];
  if (!ks_starts_with(ks_path_name(loader), "ld") || pipe2(ends, O_CLOEXEC) != 0) return;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  const char *words[] = {loader, "--list", ks_path_absolute(program->path), NULL};
  pid_t child;
  bool started = posix_spawn(&child, loader, &actions, NULL, (char *const *)words, environ) == 0;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  ks_buffer listing = {0};
  ks_read_all(ends[0], SIZE_MAX, &listing);
  close(ends[0]);
  if (started) waitpid(child, NULL, 0);

  for (const char *at = ks_buffer_text(&listing); (at = strstr(at, "=> /")); at++) {
    const char *path = at + strlen("=> "), *end = strstr(path, " (0x");
    if (end) KS_APPEND(program->libraries, ks_intern_bytes(path, end - path));
  }
  ks_buffer_free(&listing);
}

ks_program ks_program_inspect(const char *path) {
  ks_program program = {.path = path};
  ks_view file = ks_elf_map(path), loader = ks_elf_section(file, ".interp");
  program.is_binary = ks_is_elf(file);
  program.is_dynamic = loader.bytes;
  if (loader.bytes) list_libraries(&program, ks_intern_bytes(loader.bytes, loader.size));
  ks_elf_unmap(file);
  look_for_kokkos(&program, path);
  KS_EACH (library, program.libraries) look_for_kokkos(&program, *library);
  return program;
}

const char *ks_program_library(const ks_program *program, const char *prefix) {
  KS_EACH (library, program->libraries)
    if (ks_starts_with(ks_path_name(*library), prefix)) return *library;
  return NULL;
}

const char *ks_program_why_silent(const ks_program *program) {
  if (!program->is_binary)
    return "it is a script; what it starts must use Kokkos and inherit KOKKOS_TOOLS_LIBS unchanged";
  if (!program->is_dynamic) return "it is linked statically, so it cannot load a tool";
  if (!program->kokkos) return "neither it nor its libraries seem to contain Kokkos";
  if (!program->can_load_tools) return "its Kokkos was built with Kokkos_ENABLE_LIBDL=OFF";
  return "it contains Kokkos, so it ended before Kokkos::initialize or chose another tool library";
}

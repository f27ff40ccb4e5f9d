#include "cli/program.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/text.h"

#include <elf.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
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

typedef struct {
  const char *bytes;
  size_t size;
} region;

static region map_file(const char *path) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  struct stat status;
  if (file < 0) return (region){0};
  void *bytes = fstat(file, &status) == 0
                    ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                    : MAP_FAILED;
  close(file);
  return bytes == MAP_FAILED ? (region){0} : (region){bytes, status.st_size};
}

static region slice(region whole, uint64_t offset, uint64_t size) {
  bool fits = whole.bytes && offset <= whole.size && size <= whole.size - offset;
  return fits ? (region){whole.bytes + offset, size} : (region){0};
}

static bool copy_from(region whole, uint64_t offset, void *into, size_t size) {
  region part = slice(whole, offset, size);
  return part.bytes && memcpy(into, part.bytes, size);
}

static bool read_header(region file, Elf64_Ehdr *header) {
  return copy_from(file, 0, header, sizeof *header) &&
         memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_ident[EI_CLASS] == ELFCLASS64;
}

static region section_named(region file, const char *name) {
  Elf64_Ehdr header;
  Elf64_Shdr names, section;
  if (!read_header(file, &header) ||
      !copy_from(file, header.e_shoff + header.e_shstrndx * sizeof names, &names, sizeof names))
    return (region){0};
  for (size_t i = 0; i < header.e_shnum &&
                     copy_from(file, header.e_shoff + i * sizeof section, &section, sizeof section);
       i++) {
    region own_name = slice(file, names.sh_offset + section.sh_name, strlen(name) + 1);
    if (own_name.bytes && memcmp(own_name.bytes, name, own_name.size) == 0)
      return slice(file, section.sh_offset, section.sh_size);
  }
  return (region){0};
}

static bool holds(region text, const char *word) {
  return text.bytes && memmem(text.bytes, text.size, word, strlen(word));
}

// Kokkos keeps the names of its variables among its constants. Those of vendors' libraries run to
// hundreds of megabytes, so a library is searched only if it has Kokkos symbols.
static void look_for_kokkos(ks_program *program, const char *path) {
  region file = map_file(path), symbols = section_named(file, ".dynstr");
  if (path == program->path || holds(symbols, "Kokkos")) {
    region constants = section_named(file, ".rodata");
    ks_kokkos_sign sign = holds(constants, "KOKKOS_TOOLS_LIBS")        ? KS_READS_NEW_VARIABLE
                          : holds(constants, "KOKKOS_PROFILE_LIBRARY") ? KS_READS_OLD_VARIABLE
                                                                       : KS_NO_KOKKOS_SEEN;
    if (sign > program->kokkos) program->kokkos_file = path;
    program->kokkos = KS_MAX(program->kokkos, sign);
    program->can_load_tools |= sign && holds(symbols, "dlopen");
  }
  if (file.bytes) munmap((void *)file.bytes, file.size);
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
  region file = map_file(path), loader = section_named(file, ".interp");
  Elf64_Ehdr header;
  program.is_binary = read_header(file, &header);
  program.is_dynamic = loader.bytes;
  if (loader.bytes) list_libraries(&program, ks_intern_bytes(loader.bytes, loader.size));
  if (file.bytes) munmap((void *)file.bytes, file.size);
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
    return "it is a script; what it starts must use Kokkos and inherit KOKKOS_TOOLS_LIBS";
  if (!program->is_dynamic) return "it is linked statically, so it cannot load a tool";
  if (!program->kokkos) return "neither it nor its libraries seem to contain Kokkos";
  if (!program->can_load_tools) return "its Kokkos was built with Kokkos_ENABLE_LIBDL=OFF";
  return "it contains Kokkos, so it ended before Kokkos::initialize or chose another tool library";
}

const char *ks_own_executable(void) {
  const char *path = ks_path_resolved("/proc/self/exe");
  return path ? path : "kscope";
}

const char *ks_installed_library(const char *name) {
  return ks_format("%s/lib/%s", ks_path_folder(ks_path_folder(ks_own_executable())), name);
}

#include "cli/run/stand_ins.h"

#include "base/installation.h"
#include "base/intern.h"
#include "base/path.h"
#include "cli/program.h"
#include "cli/run/mpirun.h"
#include "job/environment.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER_VARIABLE "_KSCOPE_STAND_INS"

static const char *folder_of(const ks_live *live) { return ks_format("%s.bin", live->prefix); }
static const char *use_mark(const char *folder) { return ks_format("%s/.used", folder); }

void ks_stand_ins_add(const ks_live *live) {
  const char *path = getenv("PATH"), *folder = folder_of(live);
  if (!path || !ks_job_name() || getenv(FOLDER_VARIABLE) ||
      ks_job_place_from_environment().size > 1 || strchr(folder, ':') || mkdir(folder, 0700) != 0)
    return;
  bool has_links = false;
  for (size_t i = 0; ks_job_launcher_name(i); i++)
    if (ks_program_find(ks_job_launcher_name(i)))
      has_links |=
          symlink(ks_own_executable(), ks_format("%s/%s", folder, ks_job_launcher_name(i))) == 0;
  if (!has_links) return;
  setenv(FOLDER_VARIABLE, folder, true);
  setenv("PATH", ks_format("%s:%s", folder, path), true);
}

bool ks_stand_ins_remove(const ks_live *live) {
  bool is_used = rmdir(use_mark(folder_of(live))) == 0;
  ks_folder_remove(folder_of(live));
  return is_used;
}

bool ks_stand_ins_leave(void) {
  const char *folder = getenv(FOLDER_VARIABLE), *path = getenv("PATH");
  if (!folder || !path) return false;
  mkdir(use_mark(folder), 0700);
  const char *entry = ks_format("%s:", folder);
  for (const char *at; (at = strstr(path, entry));)
    path = ks_format("%.*s%s", (int)(at - path), path, at + strlen(entry));
  return setenv("PATH", path, true) == 0;
}

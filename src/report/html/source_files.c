#include "report/html/source_files.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"

#include <limits.h>
#include <sys/stat.h>

enum { MOST_MEBIBYTES_OF_ONE = 1, MOST_MEBIBYTES = 16 };

bool ks_source_folders_check(const char *folders, ks_error *error) {
  ks_strings all = ks_split(folders, ":");
  bool good = all.count || KS_FAIL(error, "--source needs a folder, such as .");
  KS_EACH (folder, all)
    good = good && (ks_is_folder(*folder) || KS_FAIL(error, "--source: %s is no folder", *folder));
  free(all.at);
  return good;
}

// The folder is resolved, and ends with a slash. The kernel's own files claim to be empty.
static bool take(ks_source_file *file, const char *folder, const char *candidate, size_t likeness) {
  const char *path = ks_path_resolved(candidate);
  struct stat status;
  if (!path || !ks_starts_with(path, folder) || strstr(path + strlen(folder) - 1, "/.") ||
      stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
    return false;
  if (likeness <= file->likeness) return true;
  file->path = path;
  file->inner = path + strlen(folder);
  file->likeness = likeness;
  return true;
}

// Where it was built, or else by the longest end of its path that the folder has.
static void look_in(ks_source_file *file, const char *folder) {
  if (strlen(file->name) >= PATH_MAX || take(file, folder, file->name, SIZE_MAX)) return;
  for (const char *end = file->name; end; end = strchr(end + 1, '/'))
    if (take(file, folder, ks_format("%s%s", folder, end), strlen(end)) || !*end) return;
}

static int count_lines(const ks_buffer *text) {
  int count = text->size && text->bytes[text->size - 1] != '\n';
  for (size_t i = 0; i < text->size; i++) count += text->bytes[i] == '\n';
  return count;
}

static const char *read_or_refuse(ks_source_file *file, size_t room) {
  const size_t most = (size_t)MOST_MEBIBYTES_OF_ONE << 20;
  ks_error error;
  if (!ks_file_read(file->path, KS_MIN(most, room) + 1, &file->text, &error))
    return "it cannot be read";
  if (file->text.size > most) return ks_format("it is over %d MiB", MOST_MEBIBYTES_OF_ONE);
  if (file->text.size > room)
    return ks_format("the page is limited to %d MiB of it", MOST_MEBIBYTES);
  if (strlen(ks_buffer_text(&file->text)) != file->text.size) return "it is no text file";
  if (count_lines(&file->text) < file->last_line)
    return ks_format("%s has no line %d, so it is not the file that was built", file->inner,
                     file->last_line);
  return NULL;
}

void ks_source_files_read(ks_source_files *files, const char *folders) {
  ks_strings all = ks_split(folders, ":");
  KS_EACH (given, all) {
    const char *folder = ks_path_resolved(*given);
    if (!folder) continue;
    KS_EACH (file, *files) look_in(file, ks_format("%s/", ks_without_suffix(folder, "/")));
  }
  free(all.at);
  // A library's file must not get the text of the user's file of the same name.
  ks_map best = {0};
  KS_EACH (file, *files) {
    size_t *likeness = ks_map_at(&best, (ks_key){.first = file->path});
    *likeness = KS_MAX(*likeness, file->likeness);
  }
  size_t room = (size_t)MOST_MEBIBYTES << 20;
  KS_EACH (file, *files) {
    bool is_found =
        file->path && file->likeness == *ks_map_at(&best, (ks_key){.first = file->path});
    file->refusal = is_found ? read_or_refuse(file, room) : "it is in no folder of --source";
    if (file->refusal) ks_buffer_free(&file->text);
    room -= file->text.size;
  }
  ks_map_free(&best);
}

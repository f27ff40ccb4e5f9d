#include "compat/apex/gather.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/path.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool ks_gather_put(const char *folder, const char *kind, int rank, const ks_buffer *piece,
                   ks_error *error) {
  return ks_folder_make(folder, error) &&
         ks_file_write(ks_format("%s/%s-%d", folder, kind, rank), piece, error);
}

// A byte for each rank. Listing the folder instead would cost the square of the ranks.
bool ks_gather_arrive(const char *folder, int world_size) {
  int tally =
      open(ks_format("%s/arrived", folder), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (tally < 0) return false;
  fcntl(tally, F_SETLKW, &(struct flock){.l_type = F_WRLCK}); // on NFS, appending is not enough
  bool is_last = ks_write_all(tally, ".", 1) && lseek(tally, 0, SEEK_CUR) == world_size;
  close(tally);
  return is_last;
}

ks_strings ks_gather_list(const char *folder, const char *kind) {
  return ks_folder_list(folder, ks_format("%s-", kind), "");
}

bool ks_gather_tables(const char *folder, const char *kind, const char *path, ks_error *error) {
  ks_strings pieces = ks_gather_list(folder, kind);
  ks_buffer all = {0}, piece = {0};
  bool good = true;
  KS_EACH (piece_path, pieces) {
    ks_buffer_cut(&piece, 0);
    good = good && ks_file_read(*piece_path, SIZE_MAX, &piece, error);
    const char *heading_end = strchr(ks_buffer_text(&piece), '\n');
    if (heading_end) ks_put(&all, all.size ? heading_end + 1 : piece.bytes);
  }
  good = good && (!pieces.count || ks_file_write(path, &all, error));
  ks_buffer_free(&piece);
  ks_buffer_free(&all);
  free(pieces.at);
  return good;
}

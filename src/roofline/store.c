#include "roofline/store.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/text.h"
#include "roofline/loops.h"

#include <ctype.h>
#include <string.h>

// Raise it when the layout or the method changes.
enum { VERSION = 1, LONGEST_FILE = 4096, LONGEST_MODEL = 100 };

static const char *cache_folder(void) {
  const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
  if (cache && *cache == '/') return ks_format("%s/kscope", cache);
  return home && *home ? ks_format("%s/.cache/kscope", home) : NULL;
}

// Virtual machines give different CPUs one model name, so the vectors are part of the key.
static const char *name_prefix(const ks_machine *machine) {
  ks_buffer name = {0};
  const char *key =
      ks_format("roofline %.*s %s ", LONGEST_MODEL, machine->model, ks_widest_loops()->vectors);
  for (const char *at = key; *at; at++)
    if (isalnum((unsigned char)*at))
      ks_put_bytes(&name, at, 1);
    else if (isalnum((unsigned char)at[-1]))
      ks_put(&name, "-");
  return ks_buffer_intern(&name);
}

static const char *file_for(const char *folder, const ks_machine *machine, size_t threads) {
  return ks_format("%s/%s%zu.txt", folder, name_prefix(machine), threads);
}

static void put_ceilings(ks_buffer *out, const ks_ceilings *ceilings) {
  ks_printf(out, "kscope-ceilings %d\nmodel %s\nvectors %s\nthreads %zu\npercent-lost %.0f\n",
            VERSION, ceilings->model, ceilings->vectors, ceilings->threads, ceilings->percent_lost);
  for (size_t i = 0; i < KS_PRECISIONS; i++)
    ks_printf(out, "%s %.0f\n", ks_peak_name(i), ceilings->peaks[i]);
  for (size_t i = 0; i < ceilings->level_count; i++)
    ks_printf(out, "%s %.0f %.0f\n", ks_level_name(ceilings, i), ceilings->levels[i].rate,
              ceilings->levels[i].working_set);
}

static double number_at(const ks_strings *lines, size_t line, size_t word) {
  ks_strings words = ks_split(line < lines->count ? lines->at[line] : "", " ");
  double number = word < words.count ? strtod(words.at[word], NULL) : 0;
  free(words.at);
  return number;
}

static bool is_rate(double rate) { return rate >= 1e6 && rate <= 1e18; }

static bool take_figures(ks_ceilings *ceilings, const ks_strings *lines) {
  enum { LOST_LINE = 4, PEAK_LINE, LEVEL_LINE = PEAK_LINE + KS_PRECISIONS };
  if (lines->count <= LEVEL_LINE || lines->count > LEVEL_LINE + KS_COUNT(ceilings->levels))
    return false;
  ceilings->level_count = lines->count - LEVEL_LINE;
  ceilings->percent_lost = number_at(lines, LOST_LINE, 1);
  bool is_sound = ceilings->percent_lost >= 0 && ceilings->percent_lost <= 100;
  for (size_t i = 0; i < KS_PRECISIONS; i++) {
    ceilings->peaks[i] = number_at(lines, PEAK_LINE + i, 1);
    is_sound &= is_rate(ceilings->peaks[i]);
  }
  for (size_t i = 0; i < ceilings->level_count; i++) {
    ks_bandwidth level = {number_at(lines, LEVEL_LINE + i, 1), number_at(lines, LEVEL_LINE + i, 2)};
    is_sound &= is_rate(level.rate) && level.working_set > 0 && level.working_set < 1e18;
    ceilings->levels[i] = level;
  }
  return is_sound;
}

// A file is good only if it is just what this release would write for its figures.
static bool load(ks_ceilings *ceilings, const char *folder, const ks_machine *machine,
                 size_t threads) {
  *ceilings = (ks_ceilings){
      .model = machine->model, .vectors = ks_widest_loops()->vectors, .threads = threads};
  ks_buffer stored = {0}, expected = {0};
  ks_error ignored;
  ks_file_read(file_for(folder, machine, threads), LONGEST_FILE, &stored, &ignored);
  ks_strings lines = ks_split(ks_buffer_text(&stored), "\n");
  if (take_figures(ceilings, &lines)) put_ceilings(&expected, ceilings);
  bool is_good = expected.size && strcmp(ks_buffer_text(&stored), expected.bytes) == 0;
  free(lines.at);
  ks_buffer_free(&stored);
  ks_buffer_free(&expected);
  return is_good;
}

static bool load_widest(ks_ceilings *ceilings, const char *folder, const ks_machine *machine) {
  const char *prefix = name_prefix(machine);
  ks_strings files = ks_folder_list(folder, prefix, ".txt");
  size_t most = 0;
  KS_EACH (file, files) {
    size_t threads = strtoul(ks_path_name(*file) + strlen(prefix), NULL, 10);
    ks_ceilings loaded;
    if (threads <= most || !load(&loaded, folder, machine, threads)) continue;
    *ceilings = loaded;
    most = threads;
  }
  free(files.at);
  return most > 0;
}

static void save(const ks_ceilings *ceilings, const char *folder, const ks_machine *machine) {
  ks_buffer text = {0};
  put_ceilings(&text, ceilings);
  ks_error error = {"neither XDG_CACHE_HOME nor HOME is set"};
  if (!folder || !ks_folder_make(folder, &error) ||
      !ks_file_write(file_for(folder, machine, ceilings->threads), &text, &error))
    ks_say("%s; the ceilings will be measured again next time", error.text);
  ks_buffer_free(&text);
}

bool ks_ceilings_get(ks_ceilings *ceilings, ks_ceilings_origin origin, ks_error *error) {
  ks_machine machine = ks_machine_here();
  const char *folder = cache_folder();
  bool found =
      folder && origin != KS_MEASURED &&
      (origin == KS_STORED_FOR_MOST_THREADS ? load_widest(ceilings, folder, &machine)
                                            : load(ceilings, folder, &machine, machine.cpus.count));
  if (!found && (origin == KS_MEASURED || origin == KS_STORED_OR_MEASURED)) {
    found = ks_ceilings_measure(ceilings, &machine, error);
    if (found) save(ceilings, folder, &machine);
  } else if (!found) {
    ks_error_set(error, "this machine's ceilings are not known yet; run `kscope roofline` once on "
                        "an idle node of this kind");
  }
  ks_machine_free(&machine);
  return found;
}

// The roofline's stored ceilings, and the table and plot that are made from them. The first lines
// of the file name the processor's vectors, so an input that lacks them is given the right ones.
#include "fuzz.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/text.h"
#include "roofline/loops.h"
#include "roofline/show.h"
#include "roofline/store.h"

#include <string.h>

// These two stand in for the machine.
ks_machine ks_machine_here(void) {
  ks_machine machine = {.model = "made up"};
  KS_APPEND(machine.cpus, 0);
  return machine;
}

bool ks_ceilings_measure(ks_ceilings *ceilings, const ks_machine *machine, ks_error *error) {
  *ceilings =
      (ks_ceilings){.model = machine->model, .vectors = ks_widest_loops()->vectors, .threads = 1};
  return true;
}

static void store(const ks_buffer *input) {
  ks_ceilings ceilings;
  ks_error error;
  REQUIRE(ks_ceilings_get(&ceilings, KS_MEASURED, &error));
  ks_strings files = ks_folder_list("kscope", "", ".txt");
  ks_buffer text = {0};
  REQUIRE(files.count == 1 && ks_file_read(files.at[0], SIZE_MAX, &text, &error));
  size_t heading_size = strstr(text.bytes, "percent-lost") - text.bytes;
  ks_buffer_cut(&text, ks_starts_with(input->bytes, "kscope") ? 0 : heading_size);
  ks_put_bytes(&text, input->bytes, input->size);
  REQUIRE(ks_file_write(files.at[0], &text, &error));
  ks_buffer_free(&text);
  free(files.at);
}

static void show(ks_roofline *roofline) {
  const ks_style style = {.width = 80};
  char line[] = "1e8 8e8 Kokkos::View::initialization [v]";
  const ks_buffer declared = {line, strlen(line), sizeof line};
  ks_work work;
  ks_error error;
  REQUIRE(ks_work_read(&work, fuzz_file_with(&declared), &error));
  REQUIRE(ks_roofline_find_kernels(roofline, &work, &style, &error));
  ks_roofline_place_kernels(roofline, 1);
  ks_buffer tables = {0};
  ks_roofline_put_tables(&tables, roofline, &style);
  REQUIRE(ks_roofline_save_plot(roofline, "plot.svg", &error));
  fuzz_check_plots();
  ks_buffer_free(&tables);
  ks_work_free(&work);
  free(roofline->kernels.at);
}

void fuzz_one(const ks_buffer *input) {
  setenv("XDG_CACHE_HOME", fuzz_enter_folder(), true);
  store(input);
  ks_roofline roofline = {.profile = fuzz_sample_profile()};
  ks_error error;
  if (ks_ceilings_get(&roofline.ceilings, KS_STORED_FOR_MOST_THREADS, &error)) show(&roofline);
  ks_folder_remove("kscope");
}

// Real Kokkos with kscope linked in. Usage: linked_in initialize|event-set|c TOOLS [OPTIONS]
#include "scenes.h"

#include <kp_all.hpp>

#include <cstdio>
#include <string>

int main(int argc, char **argv) try {
  const std::string route = argv[1];
  const char *options = argc > 3 ? argv[3] : "";
  if (route == "initialize") KokkosTools::initialize(argv[2], options);
  if (route == "event-set")
    Kokkos::Tools::Experimental::set_callbacks(KokkosTools::get_event_set(argv[2], options));
  if (route == "c" && kscope_initialize(argv[2], options)) return 1;
  int count = 1;
  scenes_initialize(&count, argv);
  scenes_play("everything");
  scenes_finalize();
} catch (const std::exception &problem) {
  std::puts(problem.what());
  return 1;
}

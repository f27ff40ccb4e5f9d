// The interface of the Kokkos Tools single library, served by kscope. Needs Kokkos 3.4 or later.
#ifndef KSCOPE_KP_ALL_HPP
#define KSCOPE_KP_ALL_HPP

#include <Kokkos_Core.hpp>
#include <kscope.h>

#include <cstring>
#include <stdexcept>

namespace KokkosTools {
inline namespace kscope {

// Throws std::runtime_error for an unknown name.
inline Kokkos::Tools::Experimental::EventSet get_event_set(const char *name,
                                                           const char *options = "") {
  kscope_event_set own;
  if (const char *problem = kscope_get_event_set(name, options, &own))
    throw std::runtime_error(problem);

  // By name, since Kokkos releases move the members.
  Kokkos::Tools::Experimental::EventSet set{};
  auto *slot = own.slots;
  const auto fill = [&slot](auto &...members) {
    for (void *member : {static_cast<void *>(&members)...})
      std::memcpy(member, slot++, sizeof *slot);
  };
  fill(set.init, set.finalize, set.parse_args, set.print_help, set.begin_parallel_for,
       set.end_parallel_for, set.begin_parallel_reduce, set.end_parallel_reduce,
       set.begin_parallel_scan, set.end_parallel_scan, set.push_region, set.pop_region,
       set.allocate_data, set.deallocate_data, set.create_profile_section,
       set.start_profile_section, set.stop_profile_section, set.destroy_profile_section,
       set.profile_event, set.begin_deep_copy, set.end_deep_copy, set.begin_fence, set.end_fence,
       set.sync_dual_view, set.modify_dual_view, set.declare_metadata,
       set.provide_tool_programming_interface, set.request_tool_settings);
  return set;
}

// Call this before Kokkos::initialize.
inline void initialize(const char *name, const char *options = "") {
  Kokkos::Tools::Experimental::set_callbacks(get_event_set(name, options));
}

} // namespace kscope
} // namespace KokkosTools

#endif

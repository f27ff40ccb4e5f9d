# For projects that ask for Kokkos Tools by name.
include(${CMAKE_CURRENT_LIST_DIR}/../kscope/kscopeConfig.cmake)
if(NOT TARGET KokkosTools::kokkostools)
  add_library(KokkosTools::kokkostools INTERFACE IMPORTED)
  target_link_libraries(KokkosTools::kokkostools INTERFACE kscope::kscope)
endif()

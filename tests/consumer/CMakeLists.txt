# A user's project that links kscope in. tests/test_linking.py configures it.
cmake_minimum_required(VERSION 3.18)
project(consumer C CXX)

if(KSCOPE_SOURCE)
  add_subdirectory(${KSCOPE_SOURCE} kscope)
else()
  find_package(kscope 0.1 REQUIRED)
  find_package(KokkosTools REQUIRED)
endif()
add_executable(shared without_kokkos.c)
target_link_libraries(shared PRIVATE KokkosTools::kokkostools)
add_executable(static without_kokkos.c)
target_link_libraries(static PRIVATE kscope::static)

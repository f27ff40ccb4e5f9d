# A project of its own, since scripts/test-sycl builds it with DPC++.
cmake_minimum_required(VERSION 3.18)
project(sycl_programs LANGUAGES CXX)

add_executable(plain_sycl plain_sycl.cpp)
target_compile_options(plain_sycl PRIVATE -fsycl)
target_link_libraries(plain_sycl PRIVATE -fsycl ${CMAKE_DL_LIBS})

if(Kokkos_ROOT)
  find_package(Kokkos REQUIRED)
  kokkos_check(DEVICES SYCL)
  add_executable(kokkos_sycl kokkos_sycl.cpp)
  target_link_libraries(kokkos_sycl PRIVATE Kokkos::kokkos)
endif()

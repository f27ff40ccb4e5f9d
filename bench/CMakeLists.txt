add_executable(replay replay.c)
kscope_c_target(replay)
target_link_libraries(replay PRIVATE ${CMAKE_DL_LIBS})

add_library(floor MODULE floor.c)
kscope_c_target(floor)

if(Kokkos_ENABLE_CUDA)
  add_executable(launches launches.cpp)
  target_link_libraries(launches PRIVATE kscope_kokkos)
endif()

add_executable(tuning tuning.c)
kscope_c_target(tuning)
target_link_libraries(tuning PRIVATE kscope_tune kscope m)
target_sources(tuning PRIVATE ${PROJECT_SOURCE_DIR}/src/base/hash_table.c)

if(Kokkos_ENABLE_TUNING)
  add_executable(tuned_kernels tuned_kernels.cpp)
  target_link_libraries(tuned_kernels PRIVATE kscope_kokkos)
endif()

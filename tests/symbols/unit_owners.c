#include "unit.h"

#include "symbols/owners.h"

TEST(the_unwinder_is_not_the_users_code) {
  assert_int_equal(ks_owner_of_module("libunwind-x86_64.so.8.0.1"), KS_LIBRARY_CODE);
  assert_int_equal(ks_owner_of_module("libsolver.so"), KS_USER_CODE);
}

TEST(atomics_are_part_of_kokkos_even_without_a_whole_name) {
  assert_int_equal(ks_owner_of_function("apply", "/usr/include/desul/atomics/Common.hpp"),
                   KS_KOKKOS_CODE);
  assert_true(ks_is_atomic_function("Kokkos::atomic_fetch_add"));
  assert_false(ks_is_atomic_function("Grid::atomic_mass"));
}

RUN_TESTS(T(the_unwinder_is_not_the_users_code),
          T(atomics_are_part_of_kokkos_even_without_a_whole_name))

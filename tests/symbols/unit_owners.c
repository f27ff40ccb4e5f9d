#include "unit.h"

#include "symbols/owners.h"

TEST(the_unwinder_is_not_the_users_code) {
  assert_int_equal(ks_owner_of_module("libunwind-x86_64.so.8.0.1"), KS_LIBRARY_CODE);
  assert_int_equal(ks_owner_of_module("libsolver.so"), KS_USER_CODE);
}

RUN_TESTS(T(the_unwinder_is_not_the_users_code))

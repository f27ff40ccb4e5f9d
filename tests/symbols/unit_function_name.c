#include "unit.h"

#include "symbols/function_name.h"

TEST(a_name_keeps_only_its_scopes) {
  static const char *const cases[][2] = {
      {"main", "main"},
      {"solve.cold", "solve"},
      {"memcpy@GLIBC_2.14", "memcpy"},
      {"__memset_avx512_unaligned_erms", "memset"},
      {"__ieee754_exp_fma", "exp"},
      {"__string_table", "__string_table"},
      {"__mesh_MOD_smooth", "mesh::smooth"},
      {"_ZN2ns4GridIiE3runEv.constprop.0", "ns::Grid::run"},
      {"_ZNK6BurnerclEi", "Burner::operator()"},
      {"_ZN12_GLOBAL__N_14stepEv", "step"},
      {"_ZSt4sortIPiEvT_S1_", "std::sort"},
      {"_ZZN2ns3runEvENKUliE_clEi", "ns::run::lambda"},
      {"_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc", "std::operator<<"},
      {"_Znwm", "operator new"},
      {"_ZN2ns4nameB5cxx11Ev", "ns::name"},
      {"ns::View<int>::operator=<ns::Pair<int> >", "ns::View::operator="},
      {"run::{lambda}::operator()", "run::lambda"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    assert_string_equal(ks_function_name(cases[i][0]), cases[i][1]);
}

RUN_TESTS(T(a_name_keeps_only_its_scopes))

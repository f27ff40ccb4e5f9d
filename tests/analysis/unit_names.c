#include "unit.h"

#include "analysis/names.h"
#include "base/intern.h"

// The names that kernels with these labels get in one profile, with " | " between.
static const char *shown(const char *const *labels) {
  ks_profile profile = ks_profile_empty();
  for (; *labels; labels++)
    ks_profile_node(&profile, KS_NO_NODE, ks_intern("for"), ks_intern(*labels));
  ks_names names = ks_names_of(&profile, false);
  const char *all = NULL;
  KS_EACH (node, profile.nodes)
    all = all ? ks_format("%s | %s", all, ks_name_of(&names, node)) : ks_name_of(&names, node);
  ks_names_free(&names);
  ks_profile_free(&profile);
  return all;
}

#define EXPECT(name, ...) assert_string_equal(shown((const char *[]){__VA_ARGS__, NULL}), name)

TEST(a_users_words_are_never_touched) {
  static const char *const labels[] = {"i",
                                       "Dot",
                                       "1D",
                                       "3DFT",
                                       "Solver::Stage01::apply",
                                       "KokkosBlas::dot<1D>",
                                       "read/write",
                                       "pack (x::y) / z",
                                       "Kokkos::View::initialization [a/b]",
                                       "5point",
                                       "7stencil",
                                       "Solver::apply/interior",
                                       "Newton3",
                                       "Zone12x",
                                       "a<b",
                                       "x)>"};
  for (size_t i = 0; i < KS_COUNT(labels); i++) EXPECT(labels[i], labels[i]);
}

TEST(wrappers_and_namespaces_go) {
  EXPECT(
      "CollideVSSKokkos/TagCollideCollisionsOne<0,0,-1>",
      "CombinedFunctorReducer<SPARTA_NS::CollideVSSKokkos, "
      "FunctorAnalysis<FunctorPatternInterface::"
      "REDUCE, Kokkos::RangePolicy<Kokkos::OpenMP, SPARTA_NS::TagCollideCollisionsOne<0, 0, -1> >, "
      "SPARTA_NS::CollideVSSKokkos, SPARTA_NS::s_COLLIDE_REDUCE>::Reducer, void>/"
      "SPARTA_NS::TagCollideCollisionsOne<0, 0, -1>");
  EXPECT("ExclScan<OpenMP>", "N9SPARTA_NS8ExclScanIN6Kokkos6OpenMPEEE");
  EXPECT("Fluid/Tag", "N7physics5FluidE/N7physics3TagE");
  EXPECT("Fill<...>",
         "a::(anonymous namespace)::Fill<int, long long, Kokkos::Device<A, B>, unsigned long>");
  EXPECT("Fluid", "_Z33cuda_parallel_launch_local_memoryI11ParallelForIN1p5FluidEiEEvT_");
}

TEST(lambdas_are_named_by_their_function) {
  EXPECT("Emit::task::lambda", "ns::Emit::task()::<lambda(int)>");
  EXPECT("main::lambda#2", "Z4mainEUliE0_");
  EXPECT("lambda@cg.cpp:12:3", "(lambda at /src/app/cg.cpp:12:3)");
  EXPECT(
      "main::lambda#3",
      "__nv_hdl_wrapper_t<false, false, __nv_dl_tag<int (*)(int, char**), &main, 3u>, void (int)>");
  EXPECT("ns::go::lambda", "__nv_hdl_wrapper_t<false, __nv_dl_tag<void (*)(long), &(void "
                           "ns::go<int>(long)), 1u>, void (int)>");
}

TEST(different_labels_get_different_names) {
  EXPECT("a::Fill | b::Fill", "N1a4FillE", "N1b4FillE");
  EXPECT("F<Device<First,Second>,long,1> | F<Device<First,Second>,long,2>",
         "n::F<n::Device<First, Second>, long, 1>", "n::F<n::Device<First, Second>, long, 2>");
  EXPECT("Fill (2) | Fill", "4Fill", "Fill");
  EXPECT("(empty label) (2) | (empty label)", "", "(empty label)");
  EXPECT("a\\x0a (3) | a\\x0a | a\\x0a (2)", "a\n", "a\\x0a", "a\\x0a (2)");
}

RUN_TESTS(T(a_users_words_are_never_touched), T(wrappers_and_namespaces_go),
          T(lambdas_are_named_by_their_function), T(different_labels_get_different_names))

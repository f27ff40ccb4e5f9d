// For comparing kscope's declarations with a vendor's header. As C++23, which has <stdatomic.h>.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#define SAME_VALUE(ours, theirs) static_assert(int(ours) == int(theirs), #ours)
#define SAME_PLACE(ours, our_member, theirs, their_member)                                         \
  static_assert(offsetof(ours, our_member) == offsetof(theirs, their_member) &&                    \
                    sizeof(((ours *)0)->our_member) == sizeof(((theirs *)0)->their_member),        \
                #ours "." #our_member)
#define SAME_MEMBER(ours, theirs, member) SAME_PLACE(ours, member, theirs, member)

// Two functions are called alike if their parameters and results have the same sizes.
template <class A, class B> struct called_alike : std::false_type {};
template <class R, class... A, class S, class... B> struct called_alike<R (*)(A...), S (*)(B...)> {
  static constexpr bool check() {
    if constexpr (sizeof...(A) != sizeof...(B))
      return false;
    else
      return std::is_void_v<R> == std::is_void_v<S> && ((sizeof(A) == sizeof(B)) && ...);
  }
  static constexpr bool value = check();
};
#define SAME_CALL(ours, theirs) static_assert(called_alike<ours, theirs>::value, #theirs)

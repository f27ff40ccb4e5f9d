// Short forms of the C++ type names that Kokkos gives to unnamed kernels.
#pragma once

#include <stdbool.h>

// Whether a label that is not mangled is a type name all the same, and not a user's own words.
bool ks_looks_like_type(const char *label);
// "Wrapper<ns::Functor, ...>/ns::Tag<0, 1>" becomes "Functor/Tag<0,1>". Long lists of template
// arguments become "<...>" unless they are asked for.
const char *ks_shortened(const char *type, bool keep_arguments);

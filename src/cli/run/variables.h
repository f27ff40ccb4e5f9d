// The variables through which Kokkos is given its tools.
#pragma once

#define KS_NEW_VARIABLE "KOKKOS_TOOLS_LIBS"
#define KS_OLD_VARIABLE "KOKKOS_PROFILE_LIBRARY"
// What the launcher put in the new one, so that a script's change to it can be told.
#define KS_LAUNCHERS_LIST "_KSCOPE_TOOLS_LIBS"

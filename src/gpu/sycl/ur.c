#include "gpu/sycl/ur.h"

#include <stdio.h>
#include <string.h>

ks_ur_functions ks_ur;
_Thread_local int ks_ur_own_calls;

bool ks_ur_bind(ks_library loader, ks_error *error) {
#define BIND(name, parameters)                                                                     \
  if (!(ks_ur.name = ks_library_symbol(loader, #name)))                                            \
    return KS_FAIL(error, KS_UR_LIBRARY " has no " #name);
  KS_UR_FUNCTIONS(BIND)
  return true;
}

// The text for parameters that are all zero is like ".hQueue = nullptr, .workDim = 0".
bool ks_ur_describe(uint32_t function, ks_ur_signature *signature) {
  static const uint64_t zeros[32];
  const void *addresses[2 * KS_UR_MOST_PARAMETERS];
  for (size_t i = 0; i < KS_COUNT(addresses); i++) addresses[i] = zeros;
  char text[2048] = "";
  size_t length;
  *signature = (ks_ur_signature){0};
  if (ks_ur.urPrintFunctionParams(function, addresses, text, sizeof text - 1, &length))
    return false;
  int depth = 0;
  for (const char *at = text; *at; at++) {
    depth += (*at == '{') - (*at == '}');
    if (depth || *at != '.' || (at > text && at[-1] != ' ')) continue;
    if (signature->count == KS_UR_MOST_PARAMETERS) return false;
    snprintf(signature->names[signature->count++], sizeof *signature->names, "%.*s",
             (int)strcspn(at + 1, " "), at + 1);
  }
  return signature->count > 0;
}

int ks_ur_place(const ks_ur_signature *signature, const char *name) {
  for (size_t i = 0; i < signature->count; i++)
    if (strcmp(signature->names[i], name) == 0) return (int)i;
  return -1;
}

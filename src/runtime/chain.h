// The list of libraries that the user gave Kokkos. Kokkos opens only the first; the rest are up to
// it.
#pragma once

#include "toolkit/tool.h"

typedef struct {
  const ks_tool *tool; // one of kscope's,
  void *library;       // or another vendor's
  int sequence;
} ks_chain_link;

typedef KS_ARRAY(ks_chain_link) ks_chain;

// What runs if no option says otherwise.
typedef struct {
  const char *tools;     // that this library's own name stands for
  const char *followers; // the libraries after it, with ';' between
} ks_chain_start;

ks_chain_start ks_chain_as_listed(void);

void ks_chain_add(ks_chain *chain, ks_chain_link link); // unless it is there
// Adds the tools of a list that are not in the chain yet, and says what is wrong with it.
void ks_chain_add_tools(ks_chain *chain, const char *list, int sequence);
// Adds libraries, with ';' between. kscope's own names become tools.
void ks_chain_add_libraries(ks_chain *chain, const char *list);
// The names of kscope's tools in the chain.
const char *ks_chain_tool_names(const ks_chain *chain);
bool ks_chain_has_foreign(const ks_chain *chain);

#pragma once

// A function's scopes and name, without its type, parameters, template arguments and the suffixes
// of its clones: "_ZN2ns4GridIiE3runEv.cold" becomes "ns::Grid::run". Interned.
const char *ks_function_name(const char *symbol);

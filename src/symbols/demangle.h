#pragma once

// The label with its mangled C++ names spelled out; "functor/tag" is handled half by half. A plain
// word stays as it is, though "i" and "Dot" are valid manglings too.
const char *ks_demangled(const char *label);

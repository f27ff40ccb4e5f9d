// Where kscope's own files are, wherever the prefix has been moved. Runs under ks_guarded.
#pragma once

// By its path below the library folder.
const char *ks_installed_library(const char *name);
const char *ks_own_executable(void);

// Files of kscope's own that were given to a command that does not read them.
#pragma once

// What the file is and which command it is for, or NULL if it suits this operand of the verb, as
// far as its first bytes tell. A NULL verb suits no file.
const char *ks_wrong_file(const char *path, const char *verb, unsigned operand);

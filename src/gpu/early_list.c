// Apart from early.c, since plug-ins link this file and must not bring the tools along.
#include "gpu/early.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void ks_early_list(const char *variable, char separator, const char *item) {
  const char *others = getenv(variable);
  char *list;
  if (!others || !*others) {
    setenv(variable, item, 1);
  } else if (!strstr(others, item) &&
             // rocprofiler-sdk drops what follows the last colon.
             asprintf(&list, "%s%c%s%s", item, separator, others, separator == ':' ? ":" : "") >
                 0) {
    setenv(variable, list, 1);
    free(list);
  }
}

// How the test programs choose what to do from their arguments.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void step_body(void);
typedef struct {
  const char *name;
  step_body *body;
} named_step;

// An unknown name ends the program, so that a test with a typo cannot pass by doing nothing.
static inline step_body *step_named(const named_step *steps, size_t count, const char *name) {
  for (size_t i = 0; i < count; i++)
    if (strcmp(steps[i].name, name) == 0) return steps[i].body;
  fprintf(stderr, "there is no step '%s'\n", name);
  exit(2);
}
#define STEP_NAMED(steps, name) step_named(steps, sizeof(steps) / sizeof *(steps), name)

// What kscope doctor can say of placement and build with no run.
#pragma once

#include "cli/program.h"

typedef struct {
  bool is_fine;
  const char *subject, *text;
} ks_remark;

typedef KS_ARRAY(ks_remark) ks_remarks;

// For a program that is started as this process was.
ks_remarks ks_remarks_on_placement(void);
ks_remarks ks_remarks_on_build(const ks_program *program);

// Turns the events of RAJA's plug-in interface into frames.
#include "sources/raja/calls.h"
#include "toolkit/source_frames.h"
#include "toolkit/tool.h"

static bool has_started;

static void begin(const char *label) {
  ks_thread *thread = ks_source_enter();
  if (!thread) return;
  if (has_started) ks_source_push(thread, KS_RAJA, label);
  ks_source_leave();
}

static void begin_capture(bool on_host) {
  begin(on_host ? "RAJA host capture" : "RAJA device capture");
}

static void begin_kernel(bool on_host, const char *name) {
  const char *title = on_host ? "RAJA host kernel" : "RAJA device kernel";
  if (!*name) {
    begin(title);
    return;
  }
  char label[1024], *rest = stpcpy(stpcpy(label, title), ": ");
  size_t length = strnlen(name, label + sizeof label - 1 - rest);
  *(char *)mempcpy(rest, name, length) = '\0';
  begin(label);
}

static void end(void) {
  ks_thread *thread = ks_source_enter();
  if (!thread) return;
  if (has_started) ks_source_pop(thread, KS_RAJA);
  ks_source_leave();
}

static const ks_raja_calls calls = {begin_capture, begin_kernel, end};

static const ks_source source = {.library = "libkscope_raja.so",
                                 .variable = "RAJA_PLUGINS",
                                 .calls = &calls,
                                 .calls_size = sizeof calls};

// RAJA takes one library or one folder, and no list.
static bool check(const ks_options *options, ks_error *error) {
  const char *taken = getenv(source.variable);
  return !taken || !*taken ||
         KS_FAIL(error,
                 "raja: %s is set, and RAJA takes only one library or folder; unset it, or link %s "
                 "into a folder with the other plug-ins and leave raja out of --tools",
                 source.variable, source.library);
}

static bool start(const ks_options *options, ks_error *error) { return has_started = true; }

const ks_tool ks_tool_raja = {
    .name = "raja",
    .summary = "Adds RAJA's kernels to the tree.",
    .source = &source,
    .check = check,
    .start = start,
};

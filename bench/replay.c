// Plays an event stream (see streams/README.md) into a Kokkos tool library, and prints the cost of
// a begin/end pair on standard error. Like Kokkos, it hands labels over in a reused buffer. Usage:
// replay LIBRARY STREAM [REPEATS]. A LIBRARY of "-" is the first in KOKKOS_TOOLS_LIBS.
#include "base/kokkos.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

// clang-format off
typedef enum {
  FOR, REDUCE, SCAN, SINGLE, FENCE, END_FOR, END_REDUCE, END_SCAN, END_SINGLE, END_FENCE, REGION,
  END_REGION, ALLOC, FREE, COPY, END_COPY, SECTION, START, STOP, DESTROY, MARK, META, SYNC, MODIFY,
  QUEUE, SLEEP, RAISE, EXIT, SAY, OPERATIONS
} operation;

// One letter for each field: t and f for the two spaces, a and b for numbers, l and o for labels.
static const struct {
  const char *word, *hook, *fields;
} operations[OPERATIONS] = {
  {"for", "begin_parallel_for", "al"}, {"reduce", "begin_parallel_reduce", "al"},
  {"scan", "begin_parallel_scan", "al"}, {"single", "begin_single", "al"},
  {"fence", "begin_fence", "al"}, {"/for", "end_parallel_for", ""},
  {"/reduce", "end_parallel_reduce", ""}, {"/scan", "end_parallel_scan", ""},
  {"/single", "end_single", ""}, {"/fence", "end_fence", ""},
  {"region", "push_profile_region", "l"}, {"/region", "pop_profile_region", ""},
  {"alloc", "allocate_data", "tabl"}, {"free", "deallocate_data", "tabl"},
  {"copy", "begin_deep_copy", "tfblo"}, {"/copy", "end_deep_copy", ""},
  {"section", "create_profile_section", "l"}, {"start", "start_profile_section", "a"},
  {"stop", "stop_profile_section", "a"}, {"destroy", "destroy_profile_section", "a"},
  {"mark", "profile_event", "l"}, {"meta", "declare_metadata", "lo"},
  {"sync", "dual_view_sync", "al"}, {"modify", "dual_view_modify", "al"},
  {"queue", NULL, "a"}, {"sleep", NULL, "a"}, {"raise", NULL, "a"}, {"exit", NULL, "a"},
  {"say", NULL, "l"}};
// clang-format on

typedef struct {
  operation op;
  uint32_t label_size;
  uint64_t a, b;
  const char *label, *other;
  const ks_space_handle *to, *from;
} event;

enum { MOST = 1 << 20 };

static void *tool, *hooks[OPERATIONS];
static event *events;
static size_t event_count;
static char label[MOST];
static const void *const far_away = (const void *)(UINTPTR_MAX / 2 + 1);
static uint64_t open_ids[MOST], queued_microseconds;
static uint32_t section_ids[MOST];

#define HOOK(name, address) ((__typeof__(kokkosp_##name) *)(address))
#define CALL(name, ...)                                                                            \
  do {                                                                                             \
    void *found = dlsym(tool, "kokkosp_" #name);                                                   \
    if (found) HOOK(name, found)(__VA_ARGS__);                                                     \
  } while (0)

static _Noreturn void die(const char *what, const char *detail) {
  fprintf(stderr, "replay: %s: %s\n", what, detail);
  exit(2);
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

// One copy of each distinct text keeps the replayer's own cache footprint small.
static const char *shared_text(const char *text) {
  enum { SLOTS = 1 << 22 };
  static char *slots[SLOTS];
  uint32_t hash = 2166136261u;
  for (const char *c = text; *c; c++) hash = (hash ^ (unsigned char)*c) * 16777619u;
  for (hash %= SLOTS; slots[hash]; hash = (hash + 1) % SLOTS)
    if (strcmp(slots[hash], text) == 0) return slots[hash];
  slots[hash] = calloc(1, strlen(text) + sizeof(ks_space_handle));
  if (!slots[hash]) die("out of memory", text);
  return memcpy(slots[hash], text, strlen(text) + 1);
}

static event parse(char *line) {
  event e = {.label = ""};
  const char *word = strsep(&line, "\t");
  while (e.op < OPERATIONS && strcmp(word, operations[e.op].word) != 0) e.op++;
  if (e.op == OPERATIONS) die("unknown event", word);
  for (const char *role = operations[e.op].fields; *role; role++) {
    const char *field = strsep(&line, "\t");
    if (!field) die("too few fields", word);
    if (*role == 'a' || *role == 'b') *(*role == 'a' ? &e.a : &e.b) = strtoull(field, NULL, 10);
    if (*role == 'l' || *role == 'o') *(*role == 'l' ? &e.label : &e.other) = shared_text(field);
    if (*role == 't' || *role == 'f')
      *(*role == 't' ? &e.to : &e.from) = (const void *)shared_text(field);
  }
  e.label_size = (uint32_t)strlen(e.label) + 1;
  if (e.label_size > MOST) die("label too long", word);
  return e;
}

static void load(const char *path) {
  FILE *in = fopen(path, "r");
  if (!in) die("cannot open", path);
  char *line = NULL;
  for (size_t line_room = 0, room = 0; getline(&line, &line_room, in) > 0;) {
    line[strcspn(line, "\n")] = '\0';
    if (!*line || *line == '#') continue;
    if (event_count == room) events = reallocarray(events, room = room * 2 + 1024, sizeof *events);
    if (!events) die("out of memory", path);
    events[event_count++] = parse(line);
  }
  free(line);
  fclose(in);
}

// Kokkos's own action reports itself to the tool as a fence, too.
static void fence_action(uint32_t device) {
  uint64_t id = 0;
  CALL(begin_fence, "Kokkos::Tools::Experimental::Impl::tool_invoked_fence: Tool Requested Fence",
       device, &id);
  if (queued_microseconds) usleep(queued_microseconds);
  if (queued_microseconds && getenv("REPLAY_TELLS_WAITS")) dprintf(STDOUT_FILENO, "waited\n");
  queued_microseconds = 0;
  CALL(end_fence, id);
}

static void send_arguments(void) {
  static char text[4096];
  char *words[256];
  int count = 0;
  const char *given = getenv("KOKKOS_TOOLS_ARGS");
  snprintf(text, sizeof text, "%s", given ? given : "");
  for (char *word = strtok(text, " "); word && count < 256; word = strtok(NULL, " "))
    words[count++] = word;
  if (count) CALL(parse_args, count, words);
}

static void open_tool(const char *library) {
  static char first[4096];
  setenv("KOKKOS_TOOLS_LIBS", library, strcmp(library, "-") != 0);
  const char *list = getenv("KOKKOS_TOOLS_LIBS");
  snprintf(first, sizeof first, "%.*s", list ? (int)strcspn(list, ";") : 0, list ? list : "");
  tool = dlopen(first, RTLD_NOW | RTLD_GLOBAL);
  if (!tool) die("cannot load", dlerror());
  for (operation op = 0; op < OPERATIONS; op++) {
    char symbol[64];
    snprintf(symbol, sizeof symbol, "kokkosp_%s", operations[op].hook ? operations[op].hook : "");
    hooks[op] = operations[op].hook ? dlsym(tool, symbol) : tool;
  }
}

static void start_tool(void) {
  ks_tool_settings settings = {.requires_global_fencing = true};
  CALL(init_library, 0, 20240906, 0, NULL);
  CALL(request_tool_settings, 1, &settings);
  CALL(provide_tool_programming_interface, 1, (ks_tool_actions){.fence = fence_action});
  send_arguments();
}

KS_INLINE void play_other(const event *e, void *f, size_t *section_count) {
  switch (e->op) {
    case REGION:
    case MARK: HOOK(profile_event, f)(label); break;
    case END_REGION:
    case END_COPY: HOOK(end_deep_copy, f)(); break;
    case ALLOC:
    case FREE: HOOK(allocate_data, f)(*e->to, label, (void *)e->a, e->b); break;
    case COPY: // between two made-up addresses, far enough apart not to overlap
      HOOK(begin_deep_copy, f)(*e->to, label, label, *e->from, e->other, far_away, e->b);
      break;
    case SECTION:
      HOOK(create_profile_section, f)(label, &section_ids[(*section_count)++ % MOST]);
      break;
    case START:
    case STOP:
    case DESTROY: HOOK(start_profile_section, f)(section_ids[e->a % MOST]); break;
    case META: HOOK(declare_metadata, f)(label, e->other); break;
    case SYNC:
    case MODIFY: HOOK(dual_view_sync, f)(label, label, e->a); break;
    case QUEUE: queued_microseconds += e->a; break;
    case SLEEP: usleep(e->a); break;
    case RAISE: raise((int)e->a); break;
    case EXIT: exit((int)e->a);
    case SAY: dprintf(STDOUT_FILENO, "%s\n", label); break;
    default: break;
  }
}

static void play(void) {
  size_t section_count = 0, depth = 1;
  for (const event *e = events, *end = e + event_count; e < end; e++) {
    void *f = hooks[e->op];
    if (e->op >= END_FOR && e->op <= END_FENCE) {
      if (depth > 1) depth--;
      if (f) HOOK(end_fence, f)(open_ids[depth]);
      continue;
    }
    memcpy(label, e->label, e->label_size);
    if (e->op <= FENCE) {
      if (f) HOOK(begin_fence, f)(label, (uint32_t)e->a, &open_ids[depth]);
      if (++depth == MOST) die("too many open kernels", label);
    } else if (f) {
      play_other(e, f, &section_count);
    }
  }
}

int main(int argc, char **argv) {
  if (argc < 3) die("usage", "replay LIBRARY STREAM [REPEATS]");
  load(argv[2]);
  size_t repeats = argc > 3 ? strtoul(argv[3], NULL, 10) : 1, pairs = 0;
  for (size_t i = 0; i < event_count; i++) {
    operation op = events[i].op;
    if (op <= FENCE || op == REGION || op == ALLOC || op == COPY) pairs += repeats;
  }
  open_tool(argv[1]);
  double started = now();
  start_tool();
  double running = now();
  for (size_t r = 0; r < repeats; r++) play();
  double finished = now();
  CALL(finalize_library, );
  fprintf(stderr, "replay: pairs=%zu ns_per_pair=%.1f init_ms=%.2f finalize_ms=%.2f\n", pairs,
          pairs ? (finished - running) * 1e9 / (double)pairs : 0, (running - started) * 1e3,
          (now() - finished) * 1e3);
  return 0;
}

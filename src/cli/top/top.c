// kscope top: a live view of a running job, read from the arenas that it keeps anyway.
#include "cli/top/runs.h"
#include "cli/top/screen.h"
#include "cli/top/terminal.h"
#include "cli/verbs.h"
#include "toolkit/output.h"

#include <limits.h>
#include <unistd.h>

static const double shortest_refresh = 0.05;

typedef struct {
  const char *folder;
  const ks_options *flags;
  ks_style style;
  ks_status now, before;
  bool has_ended;
} watch;

static void draw(const watch *job) {
  ks_terminal_size size = ks_terminal_measure();
  ks_style style = job->style;
  style.width = job->flags->width > 0 ? KS_MIN(style.width, size.width) : size.width;
  ks_buffer text = {0};
  ks_put_screen(&text, &job->now, &job->before, &style, KS_MAX(size.height - 1, 1));
  ks_terminal_draw(&text, "q quits; the job goes on", size);
  ks_buffer_free(&text);
}

// The last sight of the job stays while its launcher writes the report.
static void refresh(watch *job) {
  ks_status next = ks_status_of(job->folder);
  if (!next.processes) {
    ks_status_free(&next);
    job->has_ended = !ks_run_is_alive(job->folder);
    return;
  }
  ks_status_free(&job->before);
  job->before = job->now;
  job->now = next;
}

static void follow(void *argument) {
  watch *job = argument;
  for (; !job->has_ended; refresh(job)) {
    double deadline = ks_clock_seconds() + KS_MAX(job->flags->refresh, shortest_refresh);
    ks_terminal_news news;
    do {
      draw(job);
      news = ks_terminal_wait(deadline);
    } while (news == KS_WANTS_REDRAW);
    if (news == KS_WANTS_TO_QUIT) return;
  }
}

static int print_once(const watch *job) {
  ks_buffer text = {0};
  ks_put_screen(&text, &job->now, NULL, &job->style, 0);
  return ks_finish_with(&text);
}

static int show_live(watch *job) {
  ks_terminal_open();
  bool had_memory = ks_guarded(follow, job);
  ks_terminal_close();
  if (job->has_ended && job->now.processes) print_once(job);
  if (job->has_ended)
    ks_say("the job has ended%s", job->now.processes ? "; this was the last view of it" : "");
  return had_memory ? KS_EXIT_OK : KS_EXIT_BAD_INPUT;
}

// Zero if none is given, and negative for a mistake.
static int pid_in(const ks_strings *operands) {
  if (!operands->count) return 0;
  char *end;
  long pid = strtol(operands->at[0], &end, 10);
  return operands->count > 1 || *end || pid <= 0 || pid > INT_MAX ? -1 : (int)pid;
}

static int top(ks_options *flags, const ks_strings *operands) {
  int pid = pid_in(operands);
  if (pid < 0) ks_say("name one process by its number; usage: kscope top %s", ks_verb_top.usage);
  const char *folder = pid < 0 ? NULL : ks_run_choose(pid);
  if (!folder) return KS_EXIT_BAD_INPUT;
  watch job = {.folder = folder,
               .flags = flags,
               .style = ks_style_for(flags, ks_report_text, STDOUT_FILENO),
               .now = ks_status_of(folder)};
  int status = flags->once || !ks_takes_escapes(STDOUT_FILENO) ? print_once(&job) : show_live(&job);
  ks_status_free(&job.now);
  ks_status_free(&job.before);
  return status;
}

const ks_verb ks_verb_top = {
    .name = "top",
    .usage = "[OPTION...] [PID]",
    .summary = "Shows a running job: each thread's open stack, the hottest kernels and memory.",
    .option_uses = KS_FOR_TOP,
    .failure_status = KS_EXIT_BAD_INPUT,
    .run = top,
};

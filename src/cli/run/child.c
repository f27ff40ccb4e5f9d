#include "cli/run/child.h"

#include "base/clock.h"
#include "cli/run/group_signal.h"
#include "cli/verbs.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// Job control stops and continues the whole process group, so those signals need no help.
static sigset_t passed_signals(void) {
  static const int kept[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};
  sigset_t signals;
  sigfillset(&signals);
  for (size_t i = 0; i < KS_COUNT(kept); i++) sigdelset(&signals, kept[i]);
  return signals;
}

static bool ends_programs(int signal) {
  return signal == SIGTERM || signal == SIGINT || signal == SIGHUP || signal == SIGQUIT ||
         signal == SIGXCPU;
}

// Returns 0, or why the program could not be executed.
static int spawn(pid_t *child, char *const *words) {
  sigset_t passed = passed_signals(), inherited_mask;
  struct sigaction inherited_reaping;
  sigprocmask(SIG_BLOCK, &passed, &inherited_mask);
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited_reaping);
  int failure[2], cause = 0;
  pid_t launcher = getpid();
  if (pipe2(failure, O_CLOEXEC) != 0 || (*child = fork()) < 0) return errno;
  if (*child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL); // the one signal that cannot be passed on
    sigaction(SIGCHLD, &inherited_reaping, NULL);
    sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
    if (getppid() == launcher) execvp(words[0], words);
    cause = errno;
    _exit(write(failure[1], &cause, sizeof cause) > 0 ? KS_EXIT_CANNOT_EXECUTE
                                                      : KS_EXIT_LAUNCHER_FAILED);
  }
  close(failure[1]);
  if (read(failure[0], &cause, sizeof cause) > 0) waitpid(*child, NULL, 0);
  close(failure[0]);
  return cause;
}

static ks_child_end wait_for(pid_t child, const ks_child_watcher *watcher) {
  sigset_t passed = passed_signals();
  ks_group_watcher group = ks_group_signal_start();
  int status;
  bool was_told = false;
  struct rusage usage;
  while (wait4(child, &status, WNOHANG, &usage) != child) {
    int signal = sigtimedwait(&passed, NULL, &(struct timespec){.tv_sec = 1});
    bool is_passed = signal > 0 && signal != SIGCHLD;
    if (is_passed && (!ks_group_signal_seen(&group, signal) || getpgid(child) != getpgrp()))
      kill(child, signal);
    was_told |= ends_programs(signal);
    (ends_programs(signal) ? watcher->at_termination : watcher->each_second)(watcher->context);
  }
  ks_group_signal_stop(&group);
  sigset_t pending; // a scheduler signals the program and its launcher at once
  sigpending(&pending);
  int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  return (ks_child_end){.started = true,
                        .was_told_to_end = was_told || sigismember(&pending, SIGTERM),
                        .pid = child,
                        .status = signal ? 128 + signal : WEXITSTATUS(status),
                        .signal = signal,
                        .date = ks_clock_moment().date,
                        .peak_rss = (double)usage.ru_maxrss * 1024};
}

ks_child_end ks_child_run(const ks_strings *command, const ks_child_watcher *watcher) {
  char **words = ks_zeroed(command->count + 1, sizeof *words);
  memcpy(words, command->at, command->count * sizeof *words);
  pid_t child = -1;
  int cause = spawn(&child, words);
  free(words);
  if (!cause) return wait_for(child, watcher);
  ks_say("cannot run %s: %s", command->at[0], strerror(cause));
  int status = cause == ENOENT ? KS_EXIT_NOT_FOUND : KS_EXIT_CANNOT_EXECUTE;
  return (ks_child_end){.status = child < 0 ? KS_EXIT_LAUNCHER_FAILED : status};
}

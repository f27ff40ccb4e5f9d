#include "cli/run/group_signal.h"

#include "base/file.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// Slurm signals a step's processes one after the other.
enum { PATIENCE_NANOSECONDS = 50000000 };

// Or "pkill kscope" would pass for a signal to the group.
static void change_name(void) {
  ks_buffer words = {0};
  ks_error ignored;
  ks_file_read("/proc/self/cmdline", SIZE_MAX, &words, &ignored);
  memset(program_invocation_name, 0, words.size);
  prctl(PR_SET_NAME, "signal-watcher");
}

static _Noreturn void answer_until_hung_up(int line) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  change_name();
  for (int signal; read(line, &signal, sizeof signal) == sizeof signal;) {
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, signal);
    bool saw =
        sigtimedwait(&wanted, NULL, &(struct timespec){.tv_nsec = PATIENCE_NANOSECONDS}) == signal;
    send(line, &saw, sizeof saw, MSG_NOSIGNAL);
  }
  _exit(0);
}

ks_group_watcher ks_group_signal_start(void) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return (ks_group_watcher){-1, -1};
  pid_t pid = fork();
  close(ends[pid == 0 ? 0 : 1]);
  if (pid == 0) answer_until_hung_up(ends[1]);
  return (ks_group_watcher){pid, ends[0]};
}

bool ks_group_signal_seen(const ks_group_watcher *group, int signal) {
  bool saw = false;
  return send(group->line, &signal, sizeof signal, MSG_NOSIGNAL) > 0 &&
         read(group->line, &saw, sizeof saw) > 0 && saw;
}

void ks_group_signal_stop(const ks_group_watcher *group) {
  close(group->line);
  if (group->pid > 0 && kill(group->pid, SIGKILL) == 0) waitpid(group->pid, NULL, 0);
}

#include "cli/witness.h"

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
  prctl(PR_SET_NAME, "signal-witness");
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

ks_witness ks_witness_start(void) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return (ks_witness){-1, -1};
  pid_t pid = fork();
  close(ends[pid == 0 ? 0 : 1]);
  if (pid == 0) answer_until_hung_up(ends[1]);
  return (ks_witness){pid, ends[0]};
}

bool ks_witness_saw(const ks_witness *witness, int signal) {
  bool saw = false;
  return send(witness->line, &signal, sizeof signal, MSG_NOSIGNAL) > 0 &&
         read(witness->line, &saw, sizeof saw) > 0 && saw;
}

void ks_witness_stop(const ks_witness *witness) {
  close(witness->line);
  if (witness->pid > 0 && kill(witness->pid, SIGKILL) == 0) waitpid(witness->pid, NULL, 0);
}

#include "connectors/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_IN_MILLISECONDS = 20000 };

static void leave_at_once(void) { _exit(1); }

// None of the program's handlers may run here, and none of its buffers be flushed.
static _Noreturn void attempt_and_tell(bool (*attempt)(void), int pipe_end) {
  for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
  atexit(leave_at_once);
  _exit(attempt() && write(pipe_end, "y", 1) == 1 ? 0 : 1);
}

// The answer comes through a pipe, since the program may ignore SIGCHLD or reap the child itself.
static bool hears_yes(pid_t child, int pipe_end) {
  int ready;
  do ready = poll(&(struct pollfd){pipe_end, POLLIN, 0}, 1, PATIENCE_IN_MILLISECONDS);
  while (ready < 0 && errno == EINTR);
  char answer;
  bool yes = ready > 0 && read(pipe_end, &answer, 1) == 1;
  if (ready <= 0) kill(child, SIGKILL);
  while (waitpid(child, NULL, 0) < 0 && errno == EINTR) continue;
  return yes;
}

bool ks_succeeds_in_child(bool (*attempt)(void)) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return false;
  pid_t child = fork();
  if (child == 0) attempt_and_tell(attempt, ends[1]);
  close(ends[1]);
  bool succeeds = child > 0 && hears_yes(child, ends[0]);
  close(ends[0]);
  return succeeds;
}

#include "cli/top/terminal.h"

#include "base/clock.h"
#include "base/file.h"

#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

// The alternate screen, with no cursor, and with long lines cut and not wrapped.
#define TAKE_SCREEN "\033[?1049h\033[?25l\033[?7l"
#define RETURN_SCREEN "\033[0m\033[?7h\033[?25h\033[?1049l"

enum { USUAL_WIDTH = 80, USUAL_HEIGHT = 24, LONGEST_WAIT = 3600 };

static const int awaited_signals[] = {SIGINT, SIGWINCH, SIGTSTP, SIGCONT};
static const int fatal_signals[] = {SIGHUP,  SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2,
                                    SIGXCPU, SIGABRT, SIGSEGV, SIGBUS,  SIGFPE,  SIGILL};

static struct termios users_modes;
static sigset_t users_mask;
static bool has_keyboard;
static volatile sig_atomic_t is_taken, is_interrupted, is_suspended;

static void take(void) {
  struct termios modes = users_modes;
  modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
  modes.c_cc[VMIN] = 1;
  modes.c_cc[VTIME] = 0;
  is_taken = true;
  if (has_keyboard) tcsetattr(STDIN_FILENO, TCSANOW, &modes);
  ks_write_all(STDOUT_FILENO, TAKE_SCREEN, strlen(TAKE_SCREEN));
}

// Safe in a signal handler.
static void give_back(void) {
  if (!is_taken) return;
  if (has_keyboard) tcsetattr(STDIN_FILENO, TCSANOW, &users_modes);
  is_taken = write(STDOUT_FILENO, RETURN_SCREEN, sizeof RETURN_SCREEN - 1) < 0;
}

static void note_signal(int number) {
  if (number == SIGINT) is_interrupted = true;
  if (number == SIGTSTP) is_suspended = true;
}

static void die_of(int number) {
  give_back();
  raise(number);
}

void ks_terminal_open(void) {
  has_keyboard = tcgetattr(STDIN_FILENO, &users_modes) == 0;
  // These arrive only during a wait, so none is missed just before one.
  sigset_t awaited;
  sigemptyset(&awaited);
  for (size_t i = 0; i < KS_COUNT(awaited_signals); i++) {
    sigaddset(&awaited, awaited_signals[i]);
    sigaction(awaited_signals[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
  }
  sigprocmask(SIG_BLOCK, &awaited, &users_mask);
  for (size_t i = 0; i < KS_COUNT(fatal_signals); i++)
    sigaction(fatal_signals[i], &(struct sigaction){.sa_handler = die_of, .sa_flags = SA_RESETHAND},
              NULL);
  take();
}

void ks_terminal_close(void) {
  give_back();
  sigprocmask(SIG_SETMASK, &users_mask, NULL);
}

ks_terminal_size ks_terminal_measure(void) {
  struct winsize size = {0};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  return (ks_terminal_size){size.ws_col ? size.ws_col : USUAL_WIDTH,
                            size.ws_row ? size.ws_row : USUAL_HEIGHT};
}

// Each line is cleared just before it is written, since clearing the whole screen flickers.
void ks_terminal_draw(const ks_buffer *text, const char *footer, ks_terminal_size size) {
  ks_buffer screen = {0};
  const char *line = ks_buffer_text(text);
  for (size_t row = 1; row < size.height; row++) {
    size_t length = strcspn(line, "\n");
    ks_printf(&screen, "\033[%zuH\033[K%.*s", row, (int)length, line);
    line += length + (line[length] != '\0');
  }
  ks_printf(&screen, "\033[%zuH\033[0m\033[K%.*s", size.height, (int)size.width, footer);
  ks_write_all(STDOUT_FILENO, screen.bytes, screen.size);
  ks_buffer_free(&screen);
}

static ks_terminal_news after_signal(void) {
  if (is_interrupted) return KS_WANTS_TO_QUIT;
  if (is_suspended) {
    is_suspended = false;
    give_back();
    raise(SIGSTOP);
    take();
  }
  return KS_WANTS_REDRAW;
}

ks_terminal_news ks_terminal_wait(double deadline) {
  // Keys are looked at even when the deadline has passed, or a slow refresh would lock them out.
  do {
    double left = KS_MIN(deadline - ks_clock_seconds(), LONGEST_WAIT);
    left = KS_MAX(left, 0);
    struct timespec timeout = {(time_t)left, (long)((left - (double)(time_t)left) * 1e9)};
    struct pollfd keyboard = {.fd = STDIN_FILENO, .events = POLLIN};
    int ready = ppoll(&keyboard, has_keyboard, &timeout, &users_mask);
    if (ready < 0) return after_signal();
    char key;
    if (ready && (read(STDIN_FILENO, &key, 1) != 1 || key == 'q' || key == 'Q'))
      return KS_WANTS_TO_QUIT;
  } while (ks_clock_seconds() < deadline);
  return KS_TIME_IS_UP;
}

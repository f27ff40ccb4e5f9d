// What a sampler must not disturb. Each scene exits with 0 only if it saw nothing of the sampler.
#include "burn.h"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <map>
#include <poll.h>
#include <pthread.h>
#include <stdexcept>
#include <string>
#include <sys/time.h>
#include <sys/wait.h>
#include <thread>
#include <ucontext.h>
#include <unistd.h>
#include <vector>

extern "C" {
void kokkosp_begin_parallel_for(const char *label, uint32_t device, uint64_t *id);
void kokkosp_end_parallel_for(uint64_t id);
void kokkosp_finalize_library(void);
}

namespace {
constexpr double SPAN = 0.25; // of CPU time, for each thread
std::atomic<int> faults, ticks;

void kernel() {
  uint64_t id;
  kokkosp_begin_parallel_for("k", 1, &id);
  kokkosp_end_parallel_for(id);
}

void repeat(void (*step)()) {
  for (double until = cpu_seconds() + SPAN; cpu_seconds() < until;) step();
}

void together(const std::vector<void (*)()> &steps) {
  std::vector<std::thread> threads;
  for (size_t i = 1; i < steps.size(); i++) threads.emplace_back(repeat, steps[i]);
  repeat(steps[0]);
  for (std::thread &thread : threads) thread.join();
}

void short_sleeps() {
  const timespec moment = {0, 2000};
  for (volatile int turn = 0; turn < 20000;) turn = turn + 1;
  faults += ppoll(nullptr, 0, &moment, nullptr) != 0 || nanosleep(&moment, nullptr) != 0;
}

void keeps_errno() {
  errno = EDOM;
  for (volatile int turn = 0; turn < 20000;) turn = turn + 1;
  faults += errno != EDOM;
}

void throws() {
  try {
    kernel();
    throw std::runtime_error("thrown");
  } catch (const std::exception &) {
    ticks++;
  }
}

void opens_library() {
  void *library = dlopen(LATE_LIBRARY, RTLD_NOW);
  reinterpret_cast<void (*)(double)>(dlsym(library, "work_in_library"))(1e-4);
  dlclose(library);
}

void allocates() { std::vector<std::string>(100, std::string(1000, 'x')); }

// The child takes the loader's lock, which kscope's own thread must not have held.
void forks() {
  pid_t child = fork();
  if (child == 0) _exit(dl_iterate_phdr([](dl_phdr_info *, size_t, void *) { return 0; }, nullptr));
  int status = 1;
  faults += waitpid(child, &status, 0) != child || status != 0;
}

void counts(int) { ticks++; }

void own_sigprof() {
  const itimerval often = {{0, 1000}, {0, 1000}}, never = {};
  signal(SIGPROF, counts);
  setitimer(ITIMER_PROF, &often, nullptr);
  BURN(SPAN);
  setitimer(ITIMER_PROF, &never, nullptr);
  faults += ticks == 0;
}

void resets_handlers() {
  for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
  BURN(SPAN);
}

// It uses all but a little of its stack, where a signal's frame would not fit.
void *fills_stack(void *) {
  pthread_attr_t own;
  void *start;
  size_t size;
  pthread_getattr_np(pthread_self(), &own);
  pthread_attr_getstack(&own, &start, &size);
  pthread_attr_destroy(&own);
  cpu_seconds();
  auto *filler = static_cast<volatile char *>(__builtin_alloca(
      static_cast<char *>(__builtin_frame_address(0)) - static_cast<char *>(start) - 1024));
  filler[0] = 1;
  BURN(SPAN);
  return nullptr;
}

void small_stack() {
  pthread_attr_t small;
  pthread_t thread;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 32 << 10);
  faults += pthread_create(&thread, &small, fills_stack, nullptr) != 0 ||
            pthread_join(thread, nullptr) != 0;
}

void fiber() {
  static char stack[32 << 10];
  ucontext_t home, away;
  getcontext(&away);
  away.uc_stack = {stack, 0, sizeof stack};
  away.uc_link = &home;
  makecontext(
      &away, [] { BURN(SPAN); }, 0);
  swapcontext(&home, &away);
}

void waits_for_signals() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  std::thread waiter([&] {
    const timespec moment = {0, 1000000};
    for (int i = 0; i < 50; i++) {
      BURN(SPAN / 50);
      faults += sigtimedwait(&all, nullptr, &moment) != -1;
    }
  });
  pthread_sigmask(SIG_UNBLOCK, &all, nullptr);
  waiter.join();
}

void counts_on_descriptors() {
  close(STDIN_FILENO);
  faults += open("/dev/null", O_RDONLY) != STDIN_FILENO;
}

void short_threads() {
  std::thread([] { BURN(0.002); }).join();
  BURN(0.002);
}
} // namespace

int main(int count, char **words) {
  const std::map<std::string, void (*)()> scenes = {
      {"system-calls",
       [] {
         together({short_sleeps, short_sleeps, keeps_errno});
       }},
      {"loader",
       [] {
         together({throws, opens_library, allocates});
       }},
      {"fork",
       [] {
         together({forks, allocates});
       }},
      {"own-sigprof", own_sigprof},
      {"resets-handlers", resets_handlers},
      {"own-sigurg",
       [] {
         signal(SIGURG, counts), usleep(100000);
         BURN(SPAN);
       }},
      {"small-stack",
       [] {
         small_stack();
         BURN(SPAN / 4);
       }},
      {"fiber", fiber},
      {"sigwait",
       [] {
         waits_for_signals();
         BURN(SPAN / 4);
       }},
      {"descriptors", [] { repeat(counts_on_descriptors); }},
      {"short-threads", [] { repeat(short_threads); }}};
  kernel();
  scenes.at(words[count - 1])();
  kokkosp_finalize_library();
  return faults > 0;
}

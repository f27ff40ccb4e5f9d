#include "tools/meters/probes.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/intern.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef enum { ENERGY, INPUT_OUTPUT, SIZES, USAGE, CLOCKS, PROBE_COUNT } probe;

typedef struct {
  int file;
  uint64_t last, range;
} energy_zone;

static bool is_on[PROBE_COUNT];
static int sizes_file, io_file, status_file;
static uint64_t inherited_peak;
static _Atomic uint64_t own_bytes;
static KS_ARRAY(energy_zone) zones;

int ks_descriptor_set_aside(int descriptor) {
  enum { HIGH_ENOUGH = 1024 };
  struct rlimit limit = {0};
  if (descriptor < 0 || getrlimit(RLIMIT_NOFILE, &limit) != 0) return descriptor;
  int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, (int)KS_MIN(limit.rlim_cur / 2, HIGH_ENOUGH));
  close(descriptor);
  if (moved < 0) errno = EMFILE;
  return moved;
}

void ks_probes_discount(size_t bytes) {
  if (is_on[INPUT_OUTPUT]) own_bytes += bytes;
}

static bool read_text(int file, char *text, size_t room) {
  ssize_t size = syscall(SYS_pread64, file, text, room - 1, 0); // pread could be cancelled
  if (size <= 0) return false;
  ks_probes_discount((size_t)size);
  text[size] = '\0';
  return true;
}

// The first numbers in a file, whatever stands between them.
static bool read_numbers(int file, uint64_t *numbers, size_t count) {
  char text[512];
  if (!read_text(file, text, sizeof text)) return false;
  char *at = text;
  for (size_t i = 0; i < count; i++) numbers[i] = strtoull(at + strcspn(at, "0123456789"), &at, 10);
  return true;
}

static void read_energy(uint64_t *slots) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static uint64_t total;
  pthread_mutex_lock(&lock);
  KS_EACH (zone, zones) {
    uint64_t now;
    if (!read_numbers(zone->file, &now, 1)) continue;
    total += now - zone->last + (now < zone->last ? zone->range : 0);
    zone->last = now;
  }
  slots[KS_SLOT_ENERGY] = total;
  pthread_mutex_unlock(&lock);
}

static void read_input_output(uint64_t *slots) {
  enum { READ, WRITTEN, DISK_READ = 4, DISK_WRITTEN, COUNT };
  uint64_t numbers[COUNT] = {0}, own = own_bytes;
  read_numbers(io_file, numbers, COUNT);
  slots[KS_SLOT_READ] = numbers[READ] - own;
  slots[KS_SLOT_WRITTEN] = numbers[WRITTEN];
  slots[KS_SLOT_DISK_READ] = numbers[DISK_READ];
  slots[KS_SLOT_DISK_WRITTEN] = numbers[DISK_WRITTEN];
}

static void read_sizes(uint64_t *slots) {
  uint64_t pages[2] = {0};
  read_numbers(sizes_file, pages, KS_COUNT(pages));
  slots[KS_SLOT_VIRTUAL] = pages[0] * (uint64_t)getpagesize();
  slots[KS_SLOT_RSS] = pages[1] * (uint64_t)getpagesize();
}

static uint64_t nanoseconds_of(struct timeval time) {
  return (uint64_t)time.tv_sec * 1000000000u + (uint64_t)time.tv_usec * 1000u;
}

static uint64_t own_peak(void) {
  char text[2048];
  const char *line = read_text(status_file, text, sizeof text) ? strstr(text, "VmHWM:") : NULL;
  return line ? strtoull(line + strlen("VmHWM:"), NULL, 10) * 1024 : 0;
}

static void read_usage(uint64_t *slots) {
  struct rusage usage = {0};
  getrusage(RUSAGE_SELF, &usage);
  slots[KS_SLOT_USER] = nanoseconds_of(usage.ru_utime);
  slots[KS_SLOT_SYSTEM] = nanoseconds_of(usage.ru_stime);
  slots[KS_SLOT_MINOR_FAULTS] = (uint64_t)usage.ru_minflt;
  slots[KS_SLOT_MAJOR_FAULTS] = (uint64_t)usage.ru_majflt;
  slots[KS_SLOT_VOLUNTARY] = (uint64_t)usage.ru_nvcsw;
  slots[KS_SLOT_INVOLUNTARY] = (uint64_t)usage.ru_nivcsw;
  slots[KS_SLOT_PEAK_RSS] = (uint64_t)usage.ru_maxrss * 1024;
  if (slots[KS_SLOT_PEAK_RSS] <= inherited_peak) slots[KS_SLOT_PEAK_RSS] = own_peak();
}

static void read_clocks(uint64_t *slots) {
  struct timespec used = {0};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  slots[KS_SLOT_CPU] = (uint64_t)used.tv_sec * 1000000000u + (uint64_t)used.tv_nsec;
  slots[KS_SLOT_WALL] = ks_clock_nanoseconds();
}

void ks_probes_read(uint64_t *slots, bool is_begin) {
  static void (*const readers[PROBE_COUNT])(uint64_t *) = {read_energy, read_input_output,
                                                           read_sizes, read_usage, read_clocks};
  slots[KS_SLOT_TRIPS] = !is_begin;
  for (int i = 0; i < PROBE_COUNT; i++) {
    int next = is_begin ? i : PROBE_COUNT - 1 - i;
    if (is_on[next]) readers[next](slots);
  }
}

static int open_aside(const char *path) {
  return ks_descriptor_set_aside(open(path, O_RDONLY | O_CLOEXEC));
}

static const char *text_of(const char *zone, const char *name) {
  enum { LONGEST = 64 };
  ks_buffer text = {0};
  ks_error leaves_it_empty;
  ks_file_read(ks_format("%s/%s", zone, name), LONGEST, &text, &leaves_it_empty);
  return ks_buffer_intern(&text);
}

// A package's zone includes its cores' but not its memory's.
static const char *open_energy(const char *folder) {
  ks_strings paths = ks_folder_list(folder, "intel-rapl:", "");
  bool is_forbidden = false;
  KS_EACH (path, paths) {
    const char *name = text_of(*path, "name");
    if (!ks_starts_with(name, "package") && !ks_starts_with(name, "dram")) continue;
    energy_zone zone = {.range = strtoull(text_of(*path, "max_energy_range_uj"), NULL, 10),
                        .file = open_aside(ks_format("%s/energy_uj", *path))};
    if (read_numbers(zone.file, &zone.last, 1))
      KS_APPEND(zones, zone);
    else
      is_forbidden = true;
  }
  free(paths.at);
  return is_forbidden ? "meter-energy-forbidden" : zones.count ? NULL : "meter-no-energy";
}

// getrusage's peak starts at that of the parent process. Until it is passed, /proc must be asked.
static void note_inherited_peak(void) {
  uint64_t slots[KS_FIRST_COUNTER_SLOT];
  if (status_file) return;
  status_file = open_aside("/proc/self/status");
  read_usage(slots);
  uint64_t own = own_peak();
  if (own && own < slots[KS_SLOT_PEAK_RSS]) inherited_peak = slots[KS_SLOT_PEAK_RSS];
}

const char *ks_probe_open(unsigned slot, const char *powercap_folder) {
  if (slot == KS_SLOT_PEAK_RSS) note_inherited_peak();
  probe needed = slot == KS_SLOT_ENERGY ? ENERGY
                 : slot >= KS_SLOT_READ ? INPUT_OUTPUT
                 : slot >= KS_SLOT_RSS  ? SIZES
                 : slot >= KS_SLOT_USER ? USAGE
                                        : CLOCKS;
  if (slot == KS_SLOT_TRIPS || is_on[needed]) return NULL;
  const char *lack = needed == ENERGY ? open_energy(powercap_folder) : NULL;
  if (needed == SIZES && (sizes_file = open_aside("/proc/self/statm")) < 0) lack = "meter-no-proc";
  if (needed == INPUT_OUTPUT && (io_file = open_aside("/proc/self/io")) < 0) lack = "meter-no-proc";
  is_on[needed] = !lack;
  return lack;
}

// Stands for a library that was installed without debug information, and with frame pointers.
#include "burn.h"

#include <sys/syscall.h>
#include <unistd.h>

__attribute__((noinline, visibility("default"))) void package_search(double seconds);
__attribute__((visibility("default"))) void package_insert(double seconds);
__attribute__((visibility("default"))) void package_wait(void);

void package_search(double seconds) { BURN(seconds); }

void package_insert(double seconds) {
  package_search(seconds);
  __asm__("");
}

// Its locals keep what earlier calls left there, and syscall() does not save the frame pointer.
void package_wait(void) {
  char unused[2048];
  __asm__("" : : "r"(unused) : "memory");
  syscall(SYS_nanosleep, &(struct timespec){0, 300000000}, NULL);
}

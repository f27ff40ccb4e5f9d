// Stands in for XPTI's dispatcher, and for any library that a program only needs to link.
#include "base/compiler.h"

KS_EXPORT void *made_up_subscribers[2]; // to a call's begin and end

KS_EXPORT uint8_t xptiRegisterStream(const char *name);
KS_EXPORT int xptiRegisterCallback(uint8_t stream, uint16_t type, void *callback);

uint8_t xptiRegisterStream(const char *name) { return 3; }

int xptiRegisterCallback(uint8_t stream, uint16_t type, void *callback) {
  made_up_subscribers[type % 2] = callback;
  return 0;
}

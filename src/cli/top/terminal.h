// The terminal on standard output, taken over for a full-screen view. It is given back on close, on
// Ctrl-Z, and on any signal that ends this process and can be caught.
#pragma once

#include "base/buffer.h"

typedef struct {
  size_t width, height;
} ks_terminal_size;

typedef enum { KS_TIME_IS_UP, KS_WANTS_REDRAW, KS_WANTS_TO_QUIT } ks_terminal_news;

void ks_terminal_open(void);
void ks_terminal_close(void);
ks_terminal_size ks_terminal_measure(void);
// Replaces the screen with as many lines as fit above the footer.
void ks_terminal_draw(const ks_buffer *text, const char *footer, ks_terminal_size size);
// `deadline` is on the clock of ks_clock_seconds.
ks_terminal_news ks_terminal_wait(double deadline);

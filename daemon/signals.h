/* Signals, as events on a descriptor. */
#ifndef DAEMON_SIGNALS_H
#define DAEMON_SIGNALS_H

#include <tensorlayout.h>

typedef enum signal_meaning { SIGNAL_STOP, SIGNAL_TOGGLE_LOG } signal_meaning;

/* Call it before any thread starts, so that they all inherit the mask. Returns -1 on failure. */
int signals_open(tl_context *cx);
signal_meaning signals_read(int descriptor);

#endif

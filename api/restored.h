/* The store keeps names and JSON as opaque text, so the service checks those that it restores. */
#ifndef API_RESTORED_H
#define API_RESTORED_H

#include "lib/store/state/manifest.h"

manifest_checker restored_check;

#endif

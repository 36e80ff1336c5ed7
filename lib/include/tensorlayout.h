/* libtensorlayout: checked tensor layouts and fast strided copies. */
#ifndef TENSORLAYOUT_H
#define TENSORLAYOUT_H

#include <tensorlayout/array.h>
#include <tensorlayout/context.h>
#include <tensorlayout/copy.h>
#include <tensorlayout/decoder.h>
#include <tensorlayout/description.h>
#include <tensorlayout/device.h>
#include <tensorlayout/dtype.h>
#include <tensorlayout/layout.h>
#include <tensorlayout/literal.h>
#include <tensorlayout/npy.h>
#include <tensorlayout/scope.h>
#include <tensorlayout/search.h>
#include <tensorlayout/size.h>

#endif

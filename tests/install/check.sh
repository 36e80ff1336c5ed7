#!/bin/sh
# Uses an installed copy as another project would. make installcheck runs it with the prefix,
# and with CC, CXX and PKG_CONFIG_PATH set.
set -eu

prefix=$1
example=$(dirname "$0")/transpose.c
libdir=$(pkg-config --variable=libdir tensorlayout)
flags=$(pkg-config --cflags --libs tensorlayout)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export LD_LIBRARY_PATH="$libdir"

for compiler in "$CC -x c" "$CXX -x c++"; do
    # shellcheck disable=SC2086 # both are lists of words
    $compiler -Wall -Werror -o "$work/transpose" "$example" $flags
    "$work/transpose"
done

nm --dynamic --defined-only "$libdir/libtensorlayout.so" >"$work/symbols"
if grep -v -e ' tl_' -e ' A ' "$work/symbols"; then # type A names a symbol version
    echo "the library exports these symbols, which lack the tl_ prefix" >&2
    exit 1
fi

# The unit must name the daemon that was installed, and the man page each of its flags.
daemon=$(sed -n 's/^ExecStart=//p' "$prefix/lib/systemd/system/tensord.service")
"$daemon" --help | grep -o '^  --[a-z-]*' >"$work/flags"
gzip -cdf "$prefix"/share/man/man1/tensord.1* | sed 's/\\//g' >"$work/page"
while read -r flag; do
    grep -q -e "^fB${flag}fR" "$work/page"
done <"$work/flags"

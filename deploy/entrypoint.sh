#!/bin/sh
set -eu
# numba wants a writable cache even when it is warm, and the root is read-only.
mkdir -p "$NUMBA_CACHE_DIR"
cp -Rn /opt/dogbone/compiled/. "$NUMBA_CACHE_DIR"
exec dogbone "$@"

#!/bin/sh
# Usage: sh shell/run.sh <wt arguments>. Builds the binaries when they are stale, then runs wt in the current folder.
set -eu
root=$(CDPATH='' cd "$(dirname "$0")/.." && pwd -P)
# shellcheck source=shell/toolchain.sh
. "$root/shell/toolchain.sh"
get_bun
get_dependencies production
build quick
exec "$root/dist/wt" "$@"

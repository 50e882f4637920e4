#!/bin/sh
# Usage: bun run bench [suite...]. The suites are the files in test/bench/suites.
set -eu
root=$(CDPATH='' cd "$(dirname "$0")/../.." && pwd -P)
cd "$root"
# shellcheck source=shell/toolchain.sh
. shell/toolchain.sh
get_bun
get_dependencies all
build released
exec sh test/support/isolated.sh --on-disk "$bun" test/bench/run.ts "$@"

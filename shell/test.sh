#!/bin/sh
# Usage: sh shell/test.sh [--all] [bun test arguments]. Installs what the tests need, builds, and runs every check.
# With arguments it runs just those tests. With --all a costly test tries each of its cases, and not only some.
set -eu
root=$(CDPATH='' cd "$(dirname "$0")/.." && pwd -P)
cd "$root"
# shellcheck source=shell/toolchain.sh
. shell/toolchain.sh
# shellcheck source=test/support/programs.sh
. test/support/programs.sh
form=short
if [ "${1:-}" = --all ]; then form=all && shift; fi
get_bun
get_dependencies all
get_programs
if [ $# -eq 0 ]; then build released; else build quick; fi

if [ $# -eq 0 ]; then
  "$bun" --bun node_modules/.bin/biome ci --error-on-warnings .
  "$bun" --bun node_modules/.bin/tsc
  "$bun" --bun node_modules/.bin/tsc -p src/ui/page
  git ls-files -z --cached --others --exclude-standard '*.sh' '*.bash' .ci/run | xargs -0 shellcheck -x
  # Much of a test's time is waiting for an agent or a server.
  set -- --parallel="$(($(getconf _NPROCESSORS_ONLN) * 5 / 2))" --only-failures
fi
exec sh test/support/isolated.sh env COPPICE_TESTS="$form" "$bun" test --timeout=300000 "$@"

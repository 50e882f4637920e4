#!/bin/sh
# Usage: bun run upgrade-test. Builds the first release from this repository's history, installs it, and upgrades it.
set -eu
root=$(CDPATH='' cd "$(dirname "$0")/../.." && pwd -P)
first=$root/dist/.first-release
platform=$(cd "$root" && bun -p 'require("./src/setup/platforms.ts").thisPlatform()')
if [ ! -x "$first/release/coppice/bin/wt" ]; then
  mkdir -p "$first/release"
  git -C "$root" archive fb7744a | tar -xf - -C "$first"
  (cd "$first" && bun install --frozen-lockfile --production && bun src/setup/release/main.ts --target "$platform" --unpacked --out release)
fi
exec sh "$root/shell/test.sh" ./test/released/from-first.ts

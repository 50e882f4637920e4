#!/bin/sh
# Usage: isolated.sh [--on-disk] COMMAND [ARG...]
# Runs COMMAND with an environment built from empty, a throwaway HOME and no network but loopback.
# On Linux its temporary folder is in memory, unless --on-disk is given, as for benchmarks.
set -eu
here=$(CDPATH='' cd "$(dirname "$0")" && pwd -P)

if [ "$1" = --inside ]; then
  if [ "$2" = memory ]; then mount -t tmpfs -o mode=700 tmpfs "$TMPDIR" && mkdir "$HOME"; fi
  shift 2
  ip link set lo up
  [ "$(id -u)" = 0 ] || set -- setpriv --ambient-caps=-all --inh-caps=-all "$@"
  exec "$@"
fi

storage=memory
if [ "$1" = --on-disk ]; then storage=disk && shift; fi
# Short, because a Unix socket's path holds about 100 bytes.
scratch=$(cd "$(mktemp -d /tmp/cp.XXXXXX)" && pwd -P)
trap 'chmod -R u+rwX "$scratch"; rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM
mkdir "$scratch/home"
if [ "$(uname)" = Darwin ]; then
  # /bin/ps is setuid, which no sandbox may start.
  set -- sandbox-exec -p '(version 1)(allow default)
    (allow process-exec (with no-sandbox) (literal "/bin/ps"))
    (deny network-outbound (remote ip))(allow network-outbound (remote ip "localhost:*"))' "$@"
elif [ "$(id -u)" = 0 ]; then
  set -- unshare --net --mount sh "$here/isolated.sh" --inside "$storage" "$@"
else
  set -- unshare --net --mount --map-current-user --keep-caps sh "$here/isolated.sh" --inside "$storage" "$@"
fi
env -i PATH="$here/../../dist/.toolchain/bin:$PATH:/usr/sbin:/sbin" HOME="$scratch/home" TMPDIR="$scratch" \
  TMUX_TMPDIR="$scratch" LANG=C.UTF-8 TERM=xterm-256color COPPICE_ISOLATED=1 "$@"

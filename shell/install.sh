#!/bin/sh
# Gets a Coppice release, verifies and unpacks it, and leaves the rest to its `wt install`.
set -eu

usage() {
  cat <<'END'
Usage: install.sh [--from SOURCE] [--dry-run] [--uninstall] [flags of `wt install`]
  --from SOURCE    a release folder, an archive, the URL of either, a git URL or a checkout
                   (default: the release folder or checkout that holds this script)
  --with-zshrc --with-gitconfig --with-tmux-conf --with-statusline --with-cmux-config, or --opinionated-config
  --without NAME --refresh-config --replace-wt --trust-hooks --host-alias ALIAS --repos-dir FOLDERS --json
  --resolve        only print the revision that the source offers, and its archive
  --unpack FOLDER  only unpack it, as FOLDER/coppice; --platform NAME picks another machine's build
END
}

die() { printf 'error: %s\n%s\n' "$1" "$2" >&2 && exit "${3:-1}"; }
has() { command -v "$1" >/dev/null; }
sha256() { if has sha256sum; then sha256sum; else shasum -a 256; fi | cut -c 1-64; }
absolute() { (CDPATH='' cd -- "$1" && pwd -P); }

this_platform() {
  case $(uname -sm) in
  'Darwin arm64') echo darwin-arm64 ;;
  'Darwin x86_64') echo darwin-x64 ;;
  'Linux x86_64') echo "linux-x64$(grep -qs ld-musl /proc/self/maps && echo -musl)" ;;
  'Linux aarch64') echo "linux-arm64$(grep -qs ld-musl /proc/self/maps && echo -musl)" ;;
  *) die "There is no build for $(uname -sm)." 'Coppice runs on macOS and Linux (on Windows, under WSL).' ;;
  esac
}

get() {
  case $1 in
  http://* | https://*) if has curl; then curl -fsSL --connect-timeout 20 -o "$2" "$1"; else wget -qO "$2" "$1"; fi ;;
  *) cp "${1#file://}" "$2" ;;
  esac
}

# Sets $kind, $revision and, for a release, $archive. $from becomes what `wt update` will ask later.
resolve() {
  archive=
  case $from in *.tar | *.tar.xz) archive=${from##*/} from=$(dirname -- "$from") ;; esac
  [ ! -d "$from" ] || from=$(absolute "$from")
  if [ -z "$archive" ] && [ -f "$from/shell/toolchain.sh" ]; then
    kind=checkout revision=$(cd "$from" && find src entrypoints home shell package.json bun.lock -type f -exec cksum {} + | sort | sha256)
  elif get "${from%/}/SHA256SUMS" "$work/sums" 2>"$work/why" && grep -qE '^[0-9a-f]{64} ' "$work/sums"; then
    line=$(tr -d '\r' <"$work/sums" | grep -E "^[0-9a-f]{64} [ *]coppice-[^/ ]+-$platform\.tar(\.xz)?\$" | grep -F -e "$archive" | tail -n 1)
    [ -n "$line" ] || die "$from/SHA256SUMS lists no ${archive:-archive} for $platform." 'Use a release that has one, or install from a git URL.'
    kind=release revision=${line%% *} archive=${line##*[ *]}
  elif [ -z "$archive" ] && revision=$(GIT_TERMINAL_PROMPT=0 git ls-remote --exit-code -- "$from" HEAD 2>>"$work/why"); then
    kind=git revision=${revision%%[!0-9a-f]*}
  else
    cat "$work/why" >&2
    die "$from has no SHA256SUMS and is not a git repository." 'Check --from. An archive needs its SHA256SUMS beside it.'
  fi
}

unpack_release() {
  get "${from%/}/$archive" "$work/$archive" || die "Could not get $archive; nothing was installed." 'Check the source and the free disk space.'
  [ "$(sha256 <"$work/$archive")" = "$revision" ] || die "$archive does not match its checksum; nothing was installed." 'Get it again.'
  tar -xf "$work/$archive" -C "$into" 2>"$work/why" || xz -dc "$work/$archive" | tar -xf - -C "$into" ||
    die "Could not unpack $archive; nothing was installed." "It takes 500 MB of disk space, and xz (busybox's is not enough)."
  rm "$work/$archive"
}

build_checkout() (
  root=$1
  # shellcheck source=shell/toolchain.sh
  . "$root/shell/toolchain.sh"
  get_bun
  get_dependencies production
  cd "$root" && "$bun" src/setup/release/main.ts --target "$platform" --unpacked --out "$into" >&2
)

main() {
  from='' platform='' into='' action=install left=$#
  while [ "$left" -gt 0 ]; do
    word=$1 left=$((left - 1)) && shift
    case $word in
    --from | --platform | --unpack) [ "$left" -gt 0 ] || die "$word needs a value." 'See: install.sh -h' 2
      word=$word=$1 left=$((left - 1)) && shift ;;
    esac
    case $word in
    --from=*) from=${word#*=} ;;
    --platform=*) platform=${word#*=} ;;
    --unpack=*) action=unpack into=${word#*=} ;;
    --resolve | --uninstall) action=${word#--} ;;
    -h | --help) usage && return ;;
    *) set -- "$@" "$word" ;;
    esac
  done
  if [ "$action$from" = uninstall ] && [ -f "$HOME/.local/share/coppice/install.json" ] && [ -x "$HOME/.local/bin/wt" ]; then
    exec "$HOME/.local/bin/wt" uninstall "$@"
  fi
  if [ -z "$from" ] && [ -f "$0" ]; then
    here=$(absolute "$(dirname -- "$0")")
    if [ -f "$here/SHA256SUMS" ]; then from=$here; elif [ -f "$here/toolchain.sh" ]; then from=${here%/*}; fi
  fi
  [ -n "$from" ] || die 'There is no release or checkout beside this script.' 'Name one with --from.' 2
  platform=${platform:-$(this_platform)}
  # Under HOME, since /tmp may be small or forbid running programs. A killed run's folder is cleared by the next.
  for old in "$HOME"/.coppice-install.*.??????; do pid=${old%.*} && { kill -0 "${pid##*.}" 2>/dev/null || rm -rf "$old"; }; done
  work=$(mktemp -d "$HOME/.coppice-install.$$.XXXXXX") || die "Cannot write in $HOME." 'Check its permissions and the free disk space.'
  into=${into:-$work}
  trap 'rm -rf "$work"' EXIT
  trap 'exit 130' INT TERM HUP
  resolve
  [ "$action" != resolve ] || { echo "$revision $archive" && return; }
  case $kind in
  release) unpack_release ;;
  checkout) build_checkout "$from" ;;
  git) git -c core.autocrlf=false clone -q -- "$from" "$work/clone"; build_checkout "$work/clone" ;;
  esac
  case $action in
  install) "$into/coppice/bin/wt" install --source "$from" --revision "$revision" "$@" ;;
  uninstall) "$into/coppice/bin/wt" uninstall "$@" ;;
  esac
}

# Last and in braces, so that a script cut short in a pipe does nothing.
{ main "$@"; }

# shellcheck shell=sh
# Sourced with $root set to the checkout. Gets the pinned Bun into $toolchain/bin and defines the set-up steps.
: "${root:?}"
toolchain=$root/dist/.toolchain
bun=$toolchain/bin/bun
pinned=$(sed -n 's/.*"packageManager": "bun@\([^"]*\)".*/\1/p' "$root/package.json")

is_pinned_bun() { [ "$("$1" --version 2>/dev/null)" = "$pinned" ]; }

get_bun() {
  is_pinned_bun "$bun" && return
  mkdir -p "$toolchain/bin"
  found=$(command -v bun || true)
  if ! is_pinned_bun "$found"; then
    echo "Getting Bun $pinned into dist/.toolchain" >&2
    echo '{"private":true}' >"$toolchain/package.json"
    if command -v npm >/dev/null; then
      npm install --prefix "$toolchain" --ignore-scripts --no-audit --no-fund --loglevel=error "bun@$pinned" >&2
    elif [ -n "$found" ]; then
      (cd "$toolchain" && "$found" add --ignore-scripts "bun@$pinned" >&2)
    else
      echo "Building Coppice needs npm or Bun. Install one of them and run this again." >&2
      exit 1
    fi
    for found in "$toolchain"/node_modules/@oven/*/bin/bun; do is_pinned_bun "$found" && break; done
  fi
  is_pinned_bun "$found" || { echo "Bun $pinned does not run on this machine." >&2; exit 1; }
  ln -sf "$found" "$bun"
}

# Usage: get_dependencies production|all. The first leaves out the agent CLIs and checkers, about 1 GB.
get_dependencies() {
  wanted=$(cat "$root/package.json" "$root/bun.lock" | cksum)
  stamp=$root/node_modules/.coppice-installed
  case $(cat "$stamp" 2>/dev/null) in "$wanted all" | "$wanted $1") return ;; esac
  if [ "$1" = production ]; then only=--production; else only=; fi
  (cd "$root" && "$bun" install --frozen-lockfile $only >&2)
  echo "$wanted $1" >"$stamp"
}

# Usage: build quick|released. The second makes what a release holds, which takes longer.
build() {
  if [ "$1" = released ]; then set -- --aot; else set --; fi
  (cd "$root" && "$bun" src/setup/build.ts "$@" >&2)
}

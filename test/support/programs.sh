# shellcheck shell=sh
# Sourced by shell/test.sh: installs the system programs that the tests drive.

# program, Debian package, Homebrew formula (- where macOS has it or does without)
programs='git git git
git-lfs git-lfs git-lfs
git-crypt git-crypt git-crypt
tmux tmux tmux
gh gh gh
ssh openssh-client -
sshd openssh-server -
shellcheck shellcheck shellcheck
node nodejs node
zsh zsh -
fish fish fish
dash dash dash
busybox busybox -
strace strace -
xz xz-utils xz
curl curl -
ps procps -
lsof lsof -
bsdtar libarchive-tools -
chromium chromium chromium
ip iproute2 -
unshare util-linux -'

get_programs() {
  missing=$(echo "$programs" | while read -r program debian brew; do
    if [ "$(uname)" = Darwin ]; then package=$brew; else package=$debian; fi
    [ "$package" = - ] || PATH=$PATH:/usr/sbin:/sbin command -v "$program" >/dev/null || printf '%s ' "$package"
  done)
  [ -n "$missing" ] || return 0
  if [ "$(id -u)" = 0 ]; then sudo=; else sudo=sudo; fi
  # shellcheck disable=SC2086 # $missing is a list of package names
  if command -v apt-get >/dev/null; then
    echo "Installing with apt: $missing" >&2
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
  elif command -v brew >/dev/null; then
    echo "Installing with Homebrew: $missing" >&2
    brew install $missing
  else
    echo "The tests need these packages; install them and run this again: $missing" >&2
    exit 1
  fi
}

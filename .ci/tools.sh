# shellcheck shell=bash
# Sourced. Installs the editors and their linters, and puts them on PATH after the machine's own programs.

tools="$TRAJLINT_CI_CACHE/tools"
packages=(nvim=0.12 helix=25.07 code-server=4.114 stylua=2.5 selene=0.29 lua-language-server=3.17)
if [[ "$(cat "$tools/packages" 2>/dev/null)" != "${packages[*]}" ]]; then
  micromamba create --quiet --yes --prefix "$tools" --channel conda-forge "${packages[@]}"
  echo "${packages[*]}" >"$tools/packages"
fi
export PATH="$PATH:$tools/bin"
export TRAJLINT_CODE_SERVER="$tools"

if ! command -v chromium >/dev/null || ! command -v firefox-esr >/dev/null || ! command -v tmux >/dev/null; then
  as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
    chromium firefox-esr tmux fonts-dejavu-core >/dev/null
fi

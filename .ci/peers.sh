# shellcheck shell=bash
# Sourced. Installs the programs whose formats `trajlint convert` writes, for the test that they load its output.

peers="$TRAJLINT_CI_CACHE/peers"
if [[ ! -f "$peers/installed" ]]; then
  python3 -m venv "$peers"
  "$peers/bin/pip" install --quiet agentdebugx==0.5.2
  # Only Harbor's data models are used, and they need nothing but pydantic.
  "$peers/bin/pip" install --quiet --no-deps --ignore-requires-python harbor==0.26.0
  touch "$peers/installed"
fi
export TRAJLINT_PEERS_PYTHON="$peers/bin/python"

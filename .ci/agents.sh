# shellcheck shell=bash
# Installs the real Claude Code, Codex and Gemini CLI, which the tests run against a scripted model on loopback.
agents=(@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0)
agents_folder="$TRAJLINT_CI_CACHE/agents"
if [[ "$(cat "$agents_folder/installed" 2>/dev/null)" != "${agents[*]}" ]]; then
  mkdir -p "$agents_folder"
  npm install --prefix "$agents_folder" --no-audit --no-fund --loglevel error "${agents[@]}"
  echo "${agents[*]}" >"$agents_folder/installed"
fi
export TRAJLINT_AGENTS="$agents_folder/node_modules/.bin"

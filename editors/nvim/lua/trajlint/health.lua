-- `:checkhealth trajlint`
local M = {}

function M.check()
  vim.health.start('trajlint')
  local command = vim.lsp.config.trajlint.cmd
  if type(command) == 'table' then
    local path = vim.fn.exepath(command[1])
    if path == '' then
      return vim.health.error(command[1] .. ' was not found', 'Put it on PATH, or see :help trajlint-settings')
    end
    vim.health.info(('%s at %s'):format(vim.trim(vim.system({ path, '--version' }):wait().stdout), path))
  end

  local server = require('trajlint.server')
  local ok, runs = pcall(server.request, 'trajlint/recentRuns', vim.empty_dict())
  if ok then
    vim.health.ok(('The server answers. Recent runs of %s: %d'):format(server.root(), #runs))
  else
    vim.health.error(runs, 'Its log is ' .. vim.lsp.log.get_filename())
  end
  if not vim.o.autoread then
    vim.health.warn("'autoread' is off, so a log that grows is not reloaded")
  end
end

return M

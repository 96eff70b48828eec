-- Asking the user for the server, and starting the agent for it.
local M = {}

--- Runs in the coroutine of the server's request, which waits for a `vim.ui.input` that answers later.
---@param question { prompt: string, value: string }
---@return string|vim.NIL
function M.input(question)
  local request = coroutine.running()
  vim.schedule(function()
    vim.ui.input({ prompt = question.prompt .. ': ', default = question.value }, function(answer)
      coroutine.resume(request, answer or vim.NIL)
    end)
  end)
  return coroutine.yield()
end

--- Without a shell, so that no word needs quoting.
---@param terminal { command: string[], folder: string }
---@return boolean started
function M.terminal(terminal)
  if vim.fn.executable(terminal.command[1]) == 0 or vim.fn.isdirectory(terminal.folder) == 0 then
    return false
  end
  vim.cmd('botright new')
  if vim.fn.jobstart(terminal.command, { term = true, cwd = terminal.folder }) <= 0 then
    vim.cmd.close()
    return false
  end
  vim.cmd.startinsert()
  return true
end

return M

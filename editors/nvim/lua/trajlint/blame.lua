-- From a line of your code to the step that wrote it. The server is never attached to that buffer.
local server = require('trajlint.server')

local M = {}

local WIDEST = 100

--- A hover's window has only the room on one side of the cursor, which would cut off the edit.
---@param text string
---@param title string
---@return integer buffer, integer window
local function open_card(text, title)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(text, '\n', { trimempty = true }))
  vim.bo[buffer].modifiable, vim.bo[buffer].bufhidden = false, 'wipe'
  local width = math.min(WIDEST, vim.o.columns - 2)
  local place = { relative = 'cursor', row = 1, col = 0, width = width, height = 1 }
  local look = { style = 'minimal', border = 'rounded', title = title }
  local window = vim.api.nvim_open_win(buffer, true, vim.tbl_extend('error', place, look))
  vim.wo[window].wrap, vim.wo[window].linebreak = true, true
  vim.api.nvim_win_set_height(window, math.min(vim.api.nvim_win_text_height(window, {}).all, vim.o.lines - 4))
  vim.fn.matchadd('Title', [[^\u[^:]*:]])
  vim.fn.matchadd('Added', '^  +.*')
  vim.fn.matchadd('Removed', '^  -.*')
  return buffer, window
end

function M.line()
  if vim.api.nvim_buf_get_name(0) == '' then
    error('put the cursor on a line of a file first', 0)
  end
  local text = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, false), '\n')
  ---@type trajlint.Blame?
  local blame =
    server.request('trajlint/blame', { uri = vim.uri_from_bufnr(0), line = vim.fn.line('.') - 1, text = text })
  if not blame then
    vim.notify('No log shows an agent writing this line')
    return
  end
  local card, window = open_card(blame.text, (' <CR> go to step %d · q close '):format(blame.step))
  local function close()
    if vim.api.nvim_win_is_valid(window) then
      vim.api.nvim_win_close(window, true)
    end
  end
  vim.api.nvim_create_autocmd('WinLeave', { buffer = card, callback = vim.schedule_wrap(close) })
  vim.keymap.set('n', 'q', close, { buffer = card, desc = 'Close' })
  vim.keymap.set('n', '<CR>', function()
    close()
    server.show(blame.location)
  end, { buffer = card, desc = 'Go to the step' })
end

return M

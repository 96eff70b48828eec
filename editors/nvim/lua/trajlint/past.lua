-- Files as they stood, and net diffs, in diff mode in a tab page of their own.
local server = require('trajlint.server')

local M = {}

M.SCOPES = { 'request', 'session', 'step' }

--- Fills the current window with a read-only text.
---@param name string The file's, which gives the text its type.
---@param text string
---@param label string
local function show_text(name, text, label)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(text:gsub('\r?\n$', ''), '\r?\n'))
  local options = vim.bo[buffer]
  options.modifiable, options.modeline, options.bufhidden = false, false, 'wipe'
  vim.api.nvim_win_set_buf(0, buffer)
  -- Setting 'filetype' would attach the language's server to a text that is no file.
  options.syntax = vim.filetype.match({ filename = name }) or ''
  vim.wo[0][0].winbar = ('%s %s'):format(name, label):gsub('%%', '%%%%')
end

---@param label string
---@param doubt string|vim.NIL
---@return string
local function marked(label, doubt)
  return doubt == vim.NIL and label or label .. ' (not exact)'
end

---@param name string
---@param doubt string|vim.NIL
local function warn(name, doubt)
  if doubt ~= vim.NIL then
    -- Or the message would wait for a key under the list that was picked from.
    vim.cmd.redraw()
    vim.notify(('%s is not exact: %s'):format(name, doubt), vim.log.levels.WARN)
  end
end

--- Puts the current window in diff mode with a new one on its right, which `fill` fills.
---@param fill fun()
local function compare_with(fill)
  local left = vim.api.nvim_get_current_win()
  vim.cmd('rightbelow vsplit')
  fill()
  vim.cmd.diffthis()
  vim.api.nvim_win_call(left, vim.cmd.diffthis)
end

--- Asks only if there is a choice.
---@generic T
---@param items T[]
---@param options table
---@param on_choice fun(item: T)
local function pick(items, options, on_choice)
  if #items == 1 then
    return on_choice(items[1])
  end
  vim.ui.select(items, options, function(item)
    if item then
      on_choice(item)
    end
  end)
end

---@param target trajlint.Target
---@param scope string
function M.changes(target, scope)
  if not vim.list_contains(M.SCOPES, scope) then
    error('the changes are those of a ' .. table.concat(M.SCOPES, ', a '), 0)
  end
  ---@type trajlint.Changes
  local changes = server.request('trajlint/changes', vim.tbl_extend('force', target, { scope = scope }))
  local caveat = changes.caveat ~= vim.NIL and '; ' .. changes.caveat or ''
  if #changes.files == 0 then
    error(('the log shows no change to a file in %s%s'):format(changes.title, caveat), 0)
  end
  local function format_item(file)
    return marked(file.name, file.doubt)
  end
  pick(changes.files, { prompt = 'Changed in ' .. changes.title .. caveat, format_item = format_item }, function(file)
    vim.cmd('tab split')
    show_text(file.name, file.before, marked('before ' .. changes.title, file.doubt))
    compare_with(function()
      show_text(file.name, file.after, marked('after ' .. changes.title, file.doubt))
    end)
    warn(file.name, file.doubt)
    if #changes.files == 1 then
      warn('the list of files', changes.caveat)
    end
  end)
end

--- Beside the project's file, if that is still there.
---@param target trajlint.Target
---@param name string
local function show_file(target, name)
  ---@type trajlint.PastFile
  local file = server.request('trajlint/file', vim.tbl_extend('force', target, { name = name }))
  vim.cmd('tab split')
  show_text(name, file.text, marked(file.title, file.doubt))
  if file.now ~= vim.NIL then
    compare_with(function()
      vim.cmd.edit(vim.fn.fnameescape(vim.uri_to_fname(file.now --[[@as string]])))
      vim.wo[0][0].winbar = '%f now'
    end)
  end
  warn(name, file.doubt)
end

---@param target trajlint.Target
---@param name? string
function M.file(target, name)
  local names = name and { name } or server.request('trajlint/files', target)
  if #names == 0 then
    error('this run shows no file', 0)
  end
  pick(names, { prompt = 'File', format_item = tostring }, function(chosen)
    show_file(target, chosen)
  end)
end

return M

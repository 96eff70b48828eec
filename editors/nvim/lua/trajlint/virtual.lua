-- `trajlint://` buffers: transcripts, comparisons and rule pages, whose text comes from the server.
local server = require('trajlint.server')

local M = {}

local FILETYPES = { transcript = 'trajlint', comparison = 'diff', rule = 'markdown' }

--- Changes only the lines that differ, so that cursors, marks and folds stay with their text.
---@param buffer integer
---@param text string
local function fill(buffer, text)
  local lines = vim.split(text:gsub('\n$', ''), '\n', { plain = true })
  local old = table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), '\n')
  local hunks = vim.text.diff(old .. '\n', table.concat(lines, '\n') .. '\n', { result_type = 'indices' })
  ---@cast hunks integer[][]
  vim.bo[buffer].modifiable = true
  for index = #hunks, 1, -1 do
    local start, count, new_start, new_count = unpack(hunks[index])
    -- An insertion is numbered by the line above it.
    local first = count == 0 and start or start - 1
    local added = vim.list_slice(lines, new_start, new_start + new_count - 1)
    vim.api.nvim_buf_set_lines(buffer, first, first + count, false, added)
  end
  vim.bo[buffer].modifiable, vim.bo[buffer].modified = false, false
end

---@param buffer integer
function M.read(buffer)
  local options = vim.bo[buffer]
  -- No 'buftype': the quickfix list would pass over this buffer's window, and split a new one for every jump.
  options.swapfile, options.undolevels = false, -1
  -- The text quotes a trace, which must not set options.
  options.modeline = false

  local uri = vim.uri_from_bufnr(buffer)
  local ok, content = pcall(server.request, 'workspace/textDocumentContent', { uri = uri }, buffer)
  options.modifiable = true
  local text = ok and content.text:gsub('\n$', '') or 'trajlint: ' .. content
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(text, '\n', { plain = true }))
  options.modifiable, options.modified = false, false
  if ok then
    options.filetype = FILETYPES[uri:match('^trajlint://(%a+)')]
    vim.lsp.buf_attach_client(buffer, server.client(buffer).id)
  end
  if options.filetype == 'diff' then
    require('trajlint.keys').to_definition(buffer, { 'gd', '<CR>' })
  elseif options.filetype == 'trajlint' then
    -- Until the verdict arrived, `gd` would be Neovim's own, which jumps to the same word elsewhere.
    require('trajlint.keys').of_run(buffer)
  end
end

---@param uri string
function M.refresh(uri)
  local buffer = require('trajlint.buffers').loaded(uri)
  if not buffer then
    return
  end
  ---@diagnostic disable-next-line: param-type-mismatch
  server.client(buffer):request('workspace/textDocumentContent', { uri = uri }, function(_, content)
    if content and vim.api.nvim_buf_is_loaded(buffer) then
      fill(buffer, content.text)
    end
  end, buffer)
end

return M

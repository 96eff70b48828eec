-- `trajlint://` buffers: transcripts and rule pages, whose text comes from the server.
local server = require('trajlint.server')

local M = {}

---@param buffer integer
---@param text string
local function fill(buffer, text)
  local lines = vim.split(text:gsub('\n$', ''), '\n', { plain = true })
  vim.bo[buffer].modifiable = true
  -- Setting all lines keeps each window's cursor on its line number.
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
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
  fill(buffer, ok and content.text or 'trajlint: ' .. content)
  if ok then
    options.filetype = 'trajlint'
    vim.lsp.buf_attach_client(buffer, server.client(buffer).id)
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

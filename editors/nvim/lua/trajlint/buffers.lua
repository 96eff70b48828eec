-- What the server's notifications do to buffers. A buffer that holds no run is left as it was.
local M = {}

---@param uri string
---@return integer?
function M.loaded(uri)
  return vim.iter(vim.api.nvim_list_bufs()):find(function(buffer)
    return vim.api.nvim_buf_is_loaded(buffer) and vim.uri_from_bufnr(buffer) == uri
  end)
end

--- Wrapped, a few records fill the screen.
---@param buffer integer
local function unwrap(buffer)
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    vim.wo[window][0].wrap = false
  end
end

--- Turns on what Neovim leaves off by default.
---@param buffer integer
---@param client_id integer
local function adopt(buffer, client_id)
  vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  vim.lsp.codelens.enable(true, { bufnr = buffer })
  vim.diagnostic.config({ virtual_lines = true, severity_sort = true }, vim.lsp.diagnostic.get_namespace(client_id))
  vim.api.nvim_buf_call(buffer, function()
    if vim.fn.maparg('gd', 'n') == '' then
      vim.keymap.set('n', 'gd', vim.lsp.buf.definition, { buffer = buffer, desc = 'Go to the cause or origin' })
    end
  end)
  if vim.bo[buffer].filetype ~= 'trajlint' then
    unwrap(buffer)
  end
  vim.api.nvim_exec_autocmds('User', { pattern = 'TrajlintRun', data = { buf = buffer }, modeline = false })
end

---@param status trajlint.Status
---@param client_id integer
function M.on_status(status, client_id)
  local buffer = M.loaded(status.uri)
  if not buffer or #status.runs == 0 then
    return
  end
  local first = vim.b[buffer].trajlint_verdict == nil
  vim.b[buffer].trajlint_verdict = #status.runs == 1 and status.runs[1].verdict or ('%d runs'):format(#status.runs)
  if first then
    adopt(buffer, client_id)
  end
end

--- Follows a log that is still being written, unless that would lose the user's changes.
---@param uri string
function M.reload(uri)
  local buffer = M.loaded(uri)
  if buffer and vim.o.autoread and not vim.bo[buffer].modified then
    vim.cmd.checktime({ args = { tostring(buffer) }, mods = { silent = true } })
  end
end

---@param uri string
function M.save(uri)
  local buffer = M.loaded(uri)
  if buffer then
    vim.api.nvim_buf_call(buffer, function()
      -- Neovim leaves a new file's one empty line below the text that was put in it.
      if vim.fn.getline('$') == '' then
        vim.api.nvim_buf_set_lines(buffer, -2, -1, false, {})
      end
      -- No autocommands: a format-on-save would break a log's one record a line.
      vim.cmd.update({ mods = { silent = true, noautocmd = true } })
    end)
  end
end

return M

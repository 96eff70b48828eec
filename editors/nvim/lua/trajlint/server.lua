-- Talking to the language server. Failures are raised as messages for the user.
local M = {}

local TIMEOUT_MS = 60000
local LINES_ABOVE = 2

---@return string
function M.root()
  local folder = vim.fn.getcwd()
  return vim.fs.root(folder, { 'trajlint.toml', '.git' }) or folder
end

--- The buffer's client, or else the project's, which is started if need be.
---@param buffer? integer
---@return vim.lsp.Client
function M.client(buffer)
  local client = vim.lsp.get_clients({ name = 'trajlint', bufnr = buffer or 0 })[1]
  if client then
    return client
  end
  local config = vim.tbl_extend('force', vim.deepcopy(vim.lsp.config.trajlint), { root_dir = M.root() })
  local id = vim.lsp.start(config, { attach = false, silent = true })
  local started = id and vim.lsp.get_client_by_id(id)
  local ready = started
    and vim.wait(TIMEOUT_MS, function()
      return started.initialized or started:is_stopped()
    end)
  if not (started and ready and started.initialized) then
    error('the server did not start; see :checkhealth trajlint', 0)
  end
  return started
end

--- Waits for the answer; CTRL-C cancels.
---@param method string
---@param params table
---@param buffer? integer
---@return any
function M.request(method, params, buffer)
  ---@diagnostic disable-next-line: param-type-mismatch
  local response, failure = M.client(buffer):request_sync(method, params, TIMEOUT_MS, buffer)
  if not response or response.err then
    error(response and response.err.message or ('%s: %s'):format(method, failure), 0)
  end
  return response.result
end

--- Does not wait: the server reports what came of it.
---@param name string
---@param argument table
function M.execute(name, argument)
  M.client():exec_cmd({ title = name, command = 'trajlint.server.' .. name, arguments = { argument } })
end

---@param location lsp.Location
function M.show(location)
  vim.lsp.util.show_document(location, M.client().offset_encoding, { reuse_win = true })
  -- A step is read downwards from its heading; what stands above is the end of another.
  vim.fn.winrestview({ topline = math.max(vim.fn.line('.') - LINES_ABOVE, 1), topfill = 1 })
end

return M

-- What `:Trajlint` does.
local quickfix = require('trajlint.quickfix')
local server = require('trajlint.server')

local M = {}

local TITLE_WIDTH = 48

--- The run under the cursor. On the first character the user has chosen none yet.
---@return trajlint.Target
function M.target()
  if vim.api.nvim_buf_get_name(0) == '' then
    error('open a log first, or pick one with :Trajlint runs', 0)
  end
  local position = vim.lsp.util.make_position_params(0, server.client().offset_encoding).position
  local moved = position.line > 0 or position.character > 0
  return { uri = vim.uri_from_bufnr(0), position = moved and position or nil }
end

---@param path string As typed: perhaps relative, and with its spaces escaped.
---@return string
local function uri_of(path)
  return vim.uri_from_fname(vim.fs.abspath((path:gsub('\\ ', ' '))))
end

---@param run { transcript: string }
local function open(run)
  local top = { line = 0, character = 0 }
  server.show({ uri = run.transcript, range = { start = top, ['end'] = top } })
end

---@param run trajlint.Run
---@return string
local function describe(run)
  local details = {}
  local function add(detail)
    if detail and detail ~= vim.NIL then
      table.insert(details, detail)
    end
  end
  add(run.modified and os.date('%Y-%m-%d %H:%M', math.floor(run.modified / 1000)))
  add(run.branch)
  add(run.fork and 'fork')
  add(('%d step%s'):format(run.steps, run.steps == 1 and '' or 's'))
  add(run.incidents > 0 and ('%d incident%s'):format(run.incidents, run.incidents == 1 and '' or 's'))
  add(run.cost)
  local verdict = run.severity ~= vim.NIL and ' | ' .. run.verdict or ''
  return ('%s | %s%s'):format(vim.fn.strcharpart(run.title, 0, TITLE_WIDTH), table.concat(details, ', '), verdict)
end

---@param runs trajlint.Run[]
local function pick(runs)
  vim.ui.select(runs, { prompt = 'Run', format_item = describe }, function(run)
    if run then
      open(run)
    end
  end)
end

--- The current log's runs, if there is a choice to make.
---@return trajlint.Run[]?
local function several_runs()
  if vim.b.trajlint_verdict and vim.bo.filetype ~= 'trajlint' then
    local runs = server.request('trajlint/runs', { uri = vim.uri_from_bufnr(0) })
    return #runs > 1 and runs or nil
  end
end

---@param path? string A log, which then need not be loaded.
function M.transcript(path)
  if path then
    local runs = server.request('trajlint/runs', { uri = uri_of(path) })
    if #runs == 1 then
      return open(runs[1])
    end
    return pick(runs)
  end
  local target = M.target()
  local runs = not target.position and several_runs()
  if runs then
    pick(runs)
  else
    server.show(server.request('trajlint/counterpart', target))
  end
end

function M.runs()
  local runs = several_runs() or server.request('trajlint/recentRuns', vim.empty_dict())
  if #runs == 0 then
    error('no agent has left a log for ' .. server.root(), 0)
  end
  pick(runs)
end

function M.cause()
  server.show(server.request('trajlint/step', M.target()) or error('this run has no decisive step', 0))
end

--- Several causes go to the location list, so that the incidents stay in the quickfix list.
function M.definition()
  vim.lsp.buf.definition({
    on_list = function(list)
      if #list.items == 1 then
        return server.show(list.items[1].user_data)
      end
      quickfix.places('Causes', list.items)
    end,
  })
end

--- In a verifier's log, which the server is not attached to.
function M.cause_of_verdict()
  local params = vim.lsp.util.make_position_params(0, server.client().offset_encoding)
  local steps = server.request('textDocument/definition', params)
  server.show(steps and steps[1] or error('no run that is open or in this folder has a step for this log', 0))
end

function M.references()
  vim.lsp.buf.references(nil, {
    on_list = function(list)
      quickfix.places('References', list.items)
    end,
  })
end

function M.outline()
  local params = { textDocument = vim.lsp.util.make_text_document_params() }
  quickfix.outline(server.request('textDocument/documentSymbol', params) or {})
end

--- On any other line, <CR> moves down as ever.
function M.expand()
  if vim.startswith(vim.api.nvim_get_current_line(), '⋯') then
    return server.execute('expand', M.target())
  end
  vim.cmd(('silent! normal! %d+'):format(vim.v.count1))
end

---@param path? string The other log; without it, the user picks one of the project's runs.
function M.compare(path)
  local here = M.target()
  local function compare_with(other)
    local comparison = server.request('trajlint/compare', { a = here, b = { uri = other } })
    open({ transcript = comparison.uri })
  end
  if path then
    return compare_with(uri_of(path))
  end
  local runs = server.request('trajlint/recentRuns', vim.empty_dict())
  if #runs == 0 then
    error('name the log to compare with', 0)
  end
  vim.ui.select(runs, { prompt = 'Compare with', format_item = describe }, function(run)
    if run then
      require('trajlint.command').reporting(compare_with, run.transcript)
    end
  end)
end

function M.chain()
  ---@type trajlint.Link[]
  local links = server.request('trajlint/chain', M.target())
  if #links == 0 then
    error('this run has no causal chain', 0)
  end
  quickfix.chain(links)
end

---@param target trajlint.Target
function M.incidents(target)
  ---@type trajlint.Incident[]
  local incidents = server.request('trajlint/incidents', target)
  if #incidents == 0 then
    error('this run shows no failed check and no correction', 0)
  end
  quickfix.incidents(incidents)
end

---@param target trajlint.Target
---@param path string
function M.set_test_output(target, path)
  server.execute('setOutcome', vim.tbl_extend('force', target, { testOutput = uri_of(path) }))
end

---@param target trajlint.Target
function M.ask_for_test_output(target)
  vim.ui.input({ prompt = 'Test log: ', completion = 'file' }, function(path)
    if path and path ~= '' then
      M.set_test_output(target, path)
    end
  end)
end

--- Cancels the investigations and bisects that are under way.
function M.cancel()
  local client = server.client()
  for id, request in pairs(client.requests) do
    if request.type == 'pending' and request.method == 'workspace/executeCommand' then
      client:cancel_request(id)
    end
  end
end

return M

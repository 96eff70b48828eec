-- The causal chain and the incidents, as quickfix lists.
local M = {}

local TALLEST = 12

---@param location lsp.Location
---@param label string Shown in place of the file's name.
---@param text string
---@return vim.quickfix.entry
local function entry(location, label, text)
  return { bufnr = vim.uri_to_bufnr(location.uri), module = label, lnum = location.range.start.line + 1, text = text }
end

--- Neovim's own layout has line numbers of unequal width, which mean nothing to a reader of steps.
---@param range { id: integer, start_idx: integer, end_idx: integer }
---@return string[]
local function lay_out(range)
  local entries = vim.fn.getqflist({ id = range.id, items = 0 }).items
  local widest = 0
  for _, item in ipairs(entries) do
    widest = math.max(widest, vim.fn.strdisplaywidth(item.module))
  end
  return vim.tbl_map(function(item)
    return ('%s%s || %s'):format(item.module, (' '):rep(widest - vim.fn.strdisplaywidth(item.module)), item.text)
  end, vim.list_slice(entries, range.start_idx, range.end_idx))
end

---@param title string
---@param entries vim.quickfix.entry[]
local function open(title, entries)
  vim.fn.setqflist({}, ' ', { title = title, items = entries, quickfixtextfunc = lay_out })
  vim.cmd('botright copen ' .. TALLEST)
  -- A long list is skimmed, a row for each entry; a short one is read whole.
  vim.wo[0][0].wrap, vim.wo[0][0].linebreak = true, true
  vim.wo[0][0].wrap = vim.api.nvim_win_text_height(0, {}).all <= TALLEST
  vim.api.nvim_win_set_height(0, math.min(vim.api.nvim_win_text_height(0, {}).all, TALLEST))
end

---@param links trajlint.Link[]
function M.chain(links)
  local entries = {}
  for _, link in ipairs(links) do
    table.insert(entries, entry(link.location, link.role, link.text))
  end
  open('Causal chain', entries)
end

--- Each incident is followed by its causes, so that :cnext goes from a symptom to what caused it.
---@param incidents trajlint.Incident[]
function M.incidents(incidents)
  local entries = {}
  for _, incident in ipairs(incidents) do
    local mark = incident.repaired ~= vim.NIL and '✓' or '✗'
    local place = incident.step ~= vim.NIL and 'step ' .. incident.step or 'after ' .. incident.stepsBefore
    table.insert(entries, entry(incident.location, ('%s %s'):format(mark, place), incident.message))
    for _, cause in ipairs(incident.causes) do
      local text = ('step %d %s'):format(cause.step, cause.why)
      table.insert(entries, entry(cause.location, cause.shown and '    cause' or '    likely', text))
    end
  end
  open('Incidents (✓ repaired)', entries)
end

return M

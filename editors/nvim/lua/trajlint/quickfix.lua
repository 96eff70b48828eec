-- The causal chain and the incidents as quickfix lists; places and the outline as location lists.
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
---@param range { id: integer, quickfix: integer, winid: integer, start_idx: integer, end_idx: integer }
---@return string[]
local function lay_out(range)
  local what = { id = range.id, items = 0 }
  local entries = (range.quickfix == 1 and vim.fn.getqflist(what) or vim.fn.getloclist(range.winid, what)).items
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

--- The location list leaves the incidents in the quickfix list.
---@param title string
---@param entries vim.quickfix.entry[]
---@param layout function
local function open_local(title, entries, layout)
  vim.fn.setloclist(0, {}, ' ', { title = title, items = entries, quickfixtextfunc = layout })
  vim.cmd.lopen({ count = math.max(math.min(#entries, TALLEST), 1) })
  vim.wo[0][0].wrap = false
end

--- Names a place in a transcript by its step, and any other by its line.
---@param item vim.quickfix.entry
---@return string
local function label_of(item)
  local buffer = vim.fn.bufadd(item.filename)
  if vim.bo[buffer].filetype ~= 'trajlint' then
    local is_here = buffer == vim.api.nvim_get_current_buf()
    return is_here and 'line ' .. item.lnum or ('%s:%d'):format(vim.fs.basename(item.filename), item.lnum)
  end
  for number = item.lnum, 1, -1 do
    local line = vim.api.nvim_buf_get_lines(buffer, number - 1, number, false)[1] or ''
    local step = line:gsub('↳ ', ''):match('^Step (%d+)$') or line:gsub('↳ ', ''):match('^Step (%d+) ·')
    if step or vim.startswith(line, '━━ ') then
      return step and 'step ' .. step or line:match('^━━ (%a*)'):lower() .. ' '
    end
  end
  return 'top'
end

---@param title string
---@param items vim.quickfix.entry[] As Neovim makes them from locations.
function M.places(title, items)
  for _, item in ipairs(items) do
    item.module, item.text = label_of(item), vim.trim(item.text or '')
  end
  open_local(title, items, lay_out)
end

---@param symbols lsp.DocumentSymbol[]
function M.outline(symbols)
  local entries, lines, buffer = {}, {}, vim.api.nvim_get_current_buf()
  local cursor, here = vim.fn.line('.'), 1
  local function add(level, depth)
    for _, symbol in ipairs(level) do
      local line = ('  '):rep(depth) .. symbol.name .. (symbol.detail and (' (%s)'):format(symbol.detail) or '')
      table.insert(lines, line)
      table.insert(entries, { bufnr = buffer, lnum = symbol.range.start.line + 1, text = line })
      if symbol.range.start.line < cursor then
        here = #entries
      end
      add(symbol.children or {}, depth + 1)
    end
  end
  add(symbols, 0)
  open_local('Outline', entries, function(range)
    return vim.list_slice(lines, range.start_idx, range.end_idx)
  end)
  -- Or all before a bar would have the colour of a file's name.
  vim.bo.syntax = ''
  vim.fn.cursor(here, 1)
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

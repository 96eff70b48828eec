-- The keys of a buffer that holds or judges a run. A key that the user has mapped stays theirs.
local actions = require('trajlint.actions')

local M = {}

--- Neovim's own mappings of these list each place under its whole URI.
local DEFAULTS = { gO = 'vim.lsp.buf.document_symbol()', grr = 'vim.lsp.buf.references()' }

---@param buffer integer
---@param key string
---@param action function
---@param desc string
local function map(buffer, key, action, desc)
  vim.api.nvim_buf_call(buffer, function()
    local existing = vim.fn.maparg(key, 'n', false, true)
    if next(existing) == nil or (DEFAULTS[key] and existing.desc == DEFAULTS[key]) then
      vim.keymap.set('n', key, function()
        require('trajlint.command').reporting(action)
      end, { buffer = buffer, desc = desc })
    end
  end)
end

--- Trace text is indented, so only our own headings match.
---@param direction ''|'b'
---@return function
local function to_heading(direction)
  return function()
    for _ = 1, vim.v.count1 do
      vim.fn.search([[\v^(━━ |(↳ )*Step \d)]], 'sW' .. direction)
    end
  end
end

---@param buffer integer
---@param keys string[]
function M.to_definition(buffer, keys)
  for _, key in ipairs(keys) do
    map(buffer, key, actions.definition, 'Go to the cause or origin')
  end
end

---@param buffer integer
function M.of_run(buffer)
  M.to_definition(buffer, { 'gd' })
  map(buffer, 'gO', actions.outline, "List the run's outline")
  map(buffer, 'grr', actions.references, 'List all that this led to')
  if vim.bo[buffer].filetype == 'trajlint' then
    map(buffer, '<CR>', actions.expand, 'Show the text that is left out')
    map(buffer, ']]', to_heading(''), 'Go to the next step or request')
    map(buffer, '[[', to_heading('b'), 'Go to the previous step or request')
  else
    map(buffer, '<CR>', actions.transcript, 'Open the transcript')
  end
end

---@param buffer integer
function M.of_verifier_log(buffer)
  map(buffer, 'gd', actions.cause_of_verdict, 'Go to the decisive step')
end

return M

-- Searching all that was said and done in the sessions.
local server = require('trajlint.server')

local M = {}

local TITLE_WIDTH = 30

---@param hit trajlint.Hit
---@return string
local function format_item(hit)
  local title = vim.fn.strcharpart(hit.title, 0, TITLE_WIDTH)
  local line = ('%s %s | %s: %s'):format(hit.details:sub(1, #'2026-01-31'), title, hit.label, hit.text)
  return vim.fn.strcharpart(line, 0, vim.o.columns - #'300: ' - 1)
end

---@param query? string
---@param all_projects boolean
function M.search(query, all_projects)
  query = query or error('say what to search for', 0)
  local found = server.request('trajlint/search', { query = query, allProjects = all_projects })
  if #found.hits == 0 then
    error('nothing was found', 0)
  end
  local prompt = found.more and 'Hit (the first only; narrow it with file: in: since: until:)' or 'Hit'
  vim.ui.select(found.hits, { prompt = prompt, format_item = format_item }, function(hit)
    if hit then
      server.show(server.request('trajlint/hit', hit.place))
    end
  end)
end

return M

-- `:Trajlint`: its subcommands, and their completion.
local actions = require('trajlint.actions')
local past = require('trajlint.past')
local server = require('trajlint.server')

local M = {}

local OUTCOMES = { 'failed', 'passed', 'recorded', 'unknown' }

---@class trajlint.Subcommand
---@field run fun(argument?: string)
---@field complete? fun(lead: string): string[]

---@param words string[]
---@param lead string
---@return string[]
local function starting_with(words, lead)
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, words)
end

---@param lead string
---@return string[]
local function files(lead)
  return vim.fn.getcompletion(lead, 'file')
end

---@param name string
---@return trajlint.Subcommand
local function on_server(name)
  return {
    run = function()
      server.execute(name, actions.target())
    end,
  }
end

--- Without an argument, the server asks for one if it needs it.
---@param name string
---@param field string
---@return trajlint.Subcommand
local function with_words(name, field)
  return {
    run = function(words)
      server.execute(name, vim.tbl_extend('force', actions.target(), { [field] = words }))
    end,
  }
end

---@type table<string, trajlint.Subcommand>
local subcommands = {
  bisect = with_words('bisect', 'check'),
  blame = { run = require('trajlint.blame').line },
  cancel = { run = actions.cancel },
  cause = { run = actions.cause },
  chain = { run = actions.chain },
  changes = {
    run = function(scope)
      past.changes(actions.target(), scope or 'request')
    end,
    complete = function(lead)
      return starting_with(past.SCOPES, lead)
    end,
  },
  compare = { run = actions.compare, complete = files },
  confirm = on_server('confirm'),
  expand = {
    run = function()
      server.execute('expand', vim.tbl_extend('force', actions.target(), { all = true }))
    end,
  },
  explain = with_words('explain', 'question'),
  file = {
    run = function(name)
      past.file(actions.target(), name)
    end,
    complete = files,
  },
  flow = on_server('showFlow'),
  fork = with_words('fork', 'correction'),
  incidents = {
    run = function()
      actions.incidents(actions.target())
    end,
  },
  investigate = on_server('investigate'),
  model = {
    run = function()
      server.execute('chooseModel', vim.empty_dict())
    end,
  },
  outcome = {
    run = function(word)
      if not vim.list_contains(OUTCOMES, word) then
        error('the outcome is one of ' .. table.concat(OUTCOMES, ', '), 0)
      end
      local outcome = word ~= 'recorded' and word or nil
      server.execute('setOutcome', vim.tbl_extend('force', actions.target(), { outcome = outcome }))
    end,
    complete = function(lead)
      return starting_with(OUTCOMES, lead)
    end,
  },
  rewind = with_words('rewind', 'correction'),
  runs = { run = actions.runs },
  search = {
    run = function(query)
      require('trajlint.search').search(query, false)
    end,
  },
  searchall = {
    run = function(query)
      require('trajlint.search').search(query, true)
    end,
  },
  tests = {
    run = function(path)
      actions.set_test_output(actions.target(), path or error('name the test log', 0))
    end,
    complete = files,
  },
  transcript = { run = actions.transcript, complete = files },
  unconfirm = on_server('takeBackVerdict'),
  unexplain = on_server('takeBackAnswer'),
  unrewind = {
    run = function()
      server.execute('undoRewind', vim.empty_dict())
    end,
  },
}

---@return string[]
local function names()
  local sorted = vim.tbl_keys(subcommands)
  table.sort(sorted)
  return sorted
end

--- Runs `action`, and shows its failure as a message.
---@param action function
function M.reporting(action, ...)
  local ok, failure = pcall(action, ...)
  if not ok then
    vim.notify('trajlint: ' .. failure, vim.log.levels.WARN)
  end
end

---@param arguments string
function M.run(arguments)
  local name, argument = vim.trim(arguments):match('^(%S*)%s*(.*)$')
  local subcommand = subcommands[name == '' and 'transcript' or name]
  if subcommand then
    M.reporting(subcommand.run, argument ~= '' and argument or nil)
  else
    M.reporting(error, ('%s is none of %s'):format(name, table.concat(names(), ', ')), 0)
  end
end

---@param lead string
---@param line string The command line, up to the cursor.
---@return string[]
function M.complete(lead, line)
  local name = line:match('Tr%a*%s+(%S+)%s')
  if not name then
    return starting_with(names(), lead)
  end
  local complete = (subcommands[name] or {}).complete
  return complete and complete(lead) or {}
end

return M

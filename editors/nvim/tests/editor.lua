-- Using the editor as a person does, and waiting for what they would see.
local M = {}

local fixtures = vim.fs.joinpath(vim.fs.dirname(debug.getinfo(1).source:sub(2)), '../../../fixtures')

--- In the demo run: the first line of step 5, which is the cause, and the failing test's output.
M.CAUSE, M.SYMPTOM = 13, 20

---@param name? string
---@return string[]
function M.fixture(name)
  return vim.fn.readfile(vim.fs.joinpath(fixtures, name or 'stale-edit.jsonl'))
end

---@generic T
---@param what string
---@param probe fun(): T?
---@return T
function M.await(what, probe)
  local found
  vim.wait(120000, function()
    found = probe()
    return found and true or false
  end, 20)
  return found
    or error(('never saw %s; the cursor is on %s'):format(what, vim.api.nvim_get_current_line():sub(1, 200)), 2)
end

--- Writes a log, opens it, and waits for its verdict.
---@param lines? string[] The demo run, by default.
---@param name? string
function M.open(lines, name)
  vim.fn.writefile(lines or M.fixture(), name or 'run.jsonl')
  vim.cmd.edit(vim.fn.fnameescape(name or 'run.jsonl'))
  M.await_verdict('')
end

---@param pattern string
function M.await_verdict(pattern)
  M.await('the verdict ' .. pattern, function()
    return vim.b.trajlint_verdict and vim.b.trajlint_verdict:find(pattern)
  end)
end

---@param pattern string
---@return vim.Diagnostic
function M.diagnostic(pattern)
  return M.await('a diagnostic with ' .. pattern, function()
    return vim.iter(vim.diagnostic.get(0)):find(function(diagnostic)
      return diagnostic.message:find(pattern)
    end)
  end)
end

--- The name of the log that a fix saves beside run.jsonl.
---@return string
function M.await_fork()
  return M.await('the fork on the disk', function()
    return vim.iter(vim.fn.glob('*.jsonl', false, true)):find(function(name)
      return name ~= 'run.jsonl' and vim.fn.getfsize(name) > 0
    end)
  end)
end

---@param keys string
function M.press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), 'mx', false)
end

---@param buffer? integer
---@return string
function M.text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, false), '\n')
end

---@return string
function M.hover()
  M.press('K')
  local window = M.await('a hover', function()
    return vim.b.lsp_floating_preview
  end)
  return M.text(vim.api.nvim_win_get_buf(window))
end

--- Answers the next menu with its first entry that matches.
---@param pattern string
function M.choose(pattern)
  ---@diagnostic disable-next-line: duplicate-set-field
  vim.ui.select = function(items, options, on_choice)
    local labels = vim.tbl_map(options.format_item, items)
    for index, label in ipairs(labels) do
      if label:find(pattern) then
        return on_choice(items[index], index)
      end
    end
    error(('no %s in %s'):format(pattern, vim.inspect(labels)))
  end
end

--- What a command tells the user.
---@param command string
---@return string
function M.message_of(command)
  local said
  ---@diagnostic disable-next-line: duplicate-set-field
  vim.notify = function(message)
    said = message
  end
  vim.cmd(command)
  return M.await('a message', function()
    return said
  end)
end

---@param text string
---@param part string
function M.contains(text, part)
  assert(text:find(part, 1, true), ('no %q in:\n%s'):format(part, text))
end

function M.equal(actual, expected)
  assert(vim.deep_equal(actual, expected), ('expected %s, got %s'):format(vim.inspect(expected), vim.inspect(actual)))
end

return M

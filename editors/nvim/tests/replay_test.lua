-- Bisecting and rewinding.
local editor = require('editor')

--- In the run: the edit that breaks the test, and the test's output.
local MISTAKE, FAILURE = 6, 13

--- Opens the run in the project that it left, and collects what the user is told.
---@return string[]
local function open()
  for _, name in ipairs({ 'prices.py', 'test_prices.py' }) do
    vim.fn.writefile(editor.fixture('regression/' .. name), name)
  end
  editor.open(editor.fixture('regression/run.jsonl'))
  local said = {}
  ---@diagnostic disable-next-line: duplicate-set-field
  vim.notify = function(message)
    table.insert(said, message)
  end
  return said
end

--- Answers later, as the pickers of plugins do.
---@param answer fun(default: string): string?
local function type_in(answer)
  ---@diagnostic disable-next-line: duplicate-set-field
  vim.ui.input = function(options, on_confirm)
    vim.schedule(function()
      on_confirm(answer(options.default))
    end)
  end
end

---@param said string[]
---@param part string
local function await_message(said, part)
  editor.await(part, function()
    return table.concat(said):find(part, 1, true)
  end)
end

return {
  ['a bisect from a failure leads to the step and proves it'] = function()
    local said = open()
    type_in(function(default)
      return default
    end)
    vim.fn.cursor(FAILURE, 1)
    editor.choose('^Find the step that broke')
    editor.press('gra')
    await_message(said, 'Step 3 broke `python3 test_prices.py`')
    editor.await('the cursor on the step', function()
      return vim.fn.line('.') == MISTAKE
    end)
    editor.await_verdict('step 3 of 7.*replayed')
  end,

  ['a rewind restores the open file, resumes the fork in a terminal and can be undone'] = function()
    local agent = vim.env.HOME .. '/claude'
    vim.fn.writefile({ '#!/bin/sh', 'tail -1 "$2" | grep -o "fork] [^.]*"; sleep 600' }, agent)
    vim.fn.setfperm(agent, 'rwx------')
    vim.env.PATH = vim.env.HOME .. ':' .. vim.env.PATH
    local said = open()
    vim.cmd.split('prices.py')
    local source = vim.api.nvim_get_current_buf()
    vim.cmd.wincmd('p')
    type_in(function()
      return 'Keep the limit.'
    end)
    local shown = ''
    ---@diagnostic disable-next-line: duplicate-set-field
    vim.fn.confirm = function(page, choices)
      shown = shown .. page
      return choices:find('More') and 3 or 1
    end
    vim.fn.cursor(MISTAKE, 1)
    vim.api.nvim_buf_set_lines(source, 0, 0, false, { '# unsaved' })
    vim.cmd('Trajlint rewind')
    await_message(said, 'unsaved changes')
    editor.equal(vim.fn.readfile('prices.py'), editor.fixture('regression/prices.py'))

    vim.api.nvim_buf_call(source, vim.cmd.undo)
    vim.cmd('Trajlint rewind')
    editor.await('the agent, with the correction', function()
      return vim.bo.buftype == 'terminal' and editor.text():find('fork] Keep the limit', 1, true)
    end)
    editor.contains(shown, 'more lines')
    editor.contains(shown, '+    return round(amount')
    editor.contains(editor.text(source), 'amount >= FREE_FROM')
    vim.cmd('Trajlint unrewind')
    await_message(said, 'Put back 1 file')
    editor.equal(editor.text(source), table.concat(editor.fixture('regression/prices.py'), '\n'))
  end,

  ["a fork can be in the user's own words"] = function()
    open()
    vim.fn.cursor(MISTAKE, 1)
    vim.cmd('Trajlint fork Keep the limit.')
    editor.contains(vim.fn.readblob(editor.await_fork()), '[trajlint fork] Keep the limit.')
  end,
}

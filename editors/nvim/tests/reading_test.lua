-- Reading a run from start to end.
local editor = require('editor')

---@param id string
---@param command string
---@param output string
---@return string[]
local function shell(id, command, output)
  local call = { type = 'tool_use', id = id, name = 'Bash', input = { command = command } }
  return {
    vim.json.encode({ role = 'assistant', content = { call } }),
    vim.json.encode({ role = 'user', content = { { type = 'tool_result', tool_use_id = id, content = output } } }),
  }
end

--- Opens the transcript of a run whose one output has 100 lines, with one key.
local function read()
  local rows = {}
  for row = 1, 100 do
    rows[row] = ('row %d.'):format(row)
  end
  local request = vim.json.encode({ role = 'user', content = 'Count the rows\n\n### Goal\n\nKeep **all** of them' })
  editor.open(vim.list_extend({ request }, shell('1', './count', table.concat(rows, '\n'))))
  editor.press('<CR>')
  editor.equal(vim.bo.filetype, 'trajlint')
  editor.await_verdict('')
end

---@param keys string
---@return string
local function list_after(keys)
  editor.press(keys)
  editor.await('a list', function()
    return vim.bo.buftype == 'quickfix'
  end)
  return editor.text()
end

return {
  ["Harbor's stream is a log, though its name ends in .txt"] = function()
    vim.fn.mkdir('agent')
    editor.open(nil, 'agent/claude-code.txt')
    editor.await_verdict('step 5')
  end,

  ['brackets move by requests and steps'] = function()
    read()
    editor.press('gg2]]')
    editor.contains(vim.api.nvim_get_current_line(), 'Step 1')
    editor.press('[[')
    editor.equal(vim.api.nvim_get_current_line(), '━━ User')
  end,

  ['emphasis is in italics, without its marks'] = function()
    editor.open(
      vim.list_extend(
        { vim.json.encode({ role = 'user', content = 'Count\n\nall *the* rows' }) },
        shell('1', 'ls', 'a')
      )
    )
    editor.press('<CR>')
    editor.await_verdict('')
    assert(vim.fn.search([[^  all \zsthe rows]]) > 0, editor.text())
    editor.await('italics', function()
      local token = (vim.lsp.semantic_tokens.get_at_pos() or {})[1]
      return token and token.type == 'emphasis'
    end)
  end,

  ['one key opens a styled transcript with the title of the run'] = function()
    read()
    assert(vim.endswith(vim.fn.expand('%'), '/Count-the-rows-Goal-Keep-all-of-them'), vim.fn.expand('%'))
    editor.equal(
      vim.api.nvim_eval_statusline(vim.wo.winbar, { use_winbar = true }).str,
      'Count the rows Goal Keep all of them'
    )
    editor.contains(editor.text(), '\n  Goal\n\n  Keep all of them\n')
    vim.fn.search([[^  Keep \zsall]])
    editor.await('bold type', function()
      local token = (vim.lsp.semantic_tokens.get_at_pos() or {})[1]
      return token and token.type == 'strong'
    end)
  end,

  ['what is left out opens in place'] = function()
    read()
    local gap = vim.fn.search('60 lines left out')
    editor.press('<CR>')
    editor.await('the rest', function()
      return editor.text():find('row 50.', 1, true)
    end)
    editor.equal({ vim.fn.line('.'), vim.api.nvim_get_current_line() }, { gap, '  row 21.' })
  end,

  ["the reader's place and marks are kept while the log grows"] = function()
    read()
    local line = vim.fn.search('row 5[.]')
    editor.press('ztma')
    vim.fn.writefile(
      shell('2', 'pytest', "FAILED test_a.py::test_a - KeyError: 'a'\n1 failed in 0.1s"),
      'run.jsonl',
      'a'
    )
    editor.await('the list of incidents above', function()
      return editor.text():find('━━ Incidents')
    end)
    assert(vim.fn.line('.') > line, 'nothing was added above')
    editor.equal(vim.tbl_map(vim.fn.getline, { '.', 'w0', "'a" }), { '  row 5.', '  row 5.', '  row 5.' })
  end,

  ['the outline and the references name steps, not URIs'] = function()
    editor.open()
    editor.press('<CR>')
    editor.await_verdict('')
    vim.fn.search('^Step 4')
    local outline = list_after('gO')
    editor.contains(vim.api.nvim_get_current_line(), '4 Edit')
    assert(outline:find('\n +5 Bash sed') and not outline:find('trajlint:'), outline)
    vim.fn.search('5 Bash sed')
    editor.press('<CR>:lclose<CR>')
    editor.contains(vim.api.nvim_get_current_line(), 'Step 5')
    local references = list_after('grr')
    assert(references:find('\nstep 7 +|| Step 7') and not references:find('trajlint:'), references)
  end,

  ["gd leads from the verifier's log to the decisive step"] = function()
    vim.fn.mkdir('trial/sessions', 'p')
    vim.fn.mkdir('trial/panes', 'p')
    vim.fn.writefile(editor.fixture(), 'trial/sessions/run.jsonl')
    vim.fn.writefile({ vim.json.encode({ task_id = 'pool', is_resolved = false }) }, 'trial/results.json')
    vim.fn.writefile({ 'FAILED tests/test_pool.py::test_close', '1 failed in 0.1s' }, 'trial/panes/post-test.txt')
    vim.cmd.edit('trial/panes/post-test.txt')
    editor.press('gd')
    editor.contains(vim.api.nvim_get_current_line(), 'Step 5')
    editor.await_verdict('')
    editor.press('Ggd')
    editor.await('the step again', function()
      return vim.api.nvim_get_current_line():find('^Step 5')
    end)
  end,

  ['two runs are compared, and a row leads to its step'] = function()
    local other = vim.tbl_map(function(line)
      return (line:gsub('22,24d', '26,28d'))
    end, editor.fixture())
    vim.fn.writefile(other, 'other.jsonl')
    editor.open()
    vim.cmd('Trajlint compare other.jsonl')
    editor.equal(vim.bo.filetype, 'diff')
    for _, part in ipairs({ 'The runs part at step 5.', '    4   4  Edit src/pool.py', '@@ src/pool.py, in B @@' }) do
      editor.contains(editor.text(), part)
    end
    vim.fn.search('^+.*26,28d')
    editor.press('<CR>')
    editor.await('the step of B', function()
      return vim.api.nvim_get_current_line():find('^Step 5.*26,28d')
    end)
  end,

  ['a set outcome outlives the server'] = function()
    editor.open()
    vim.cmd('Trajlint outcome passed')
    editor.await_verdict('passed')
    local client = require('trajlint.server').client()
    client:stop(true)
    editor.await('the end of the server', function()
      return #vim.lsp.get_clients() == 0
    end)
    vim.cmd('Trajlint transcript run.jsonl')
    editor.contains(editor.text(), 'outcome passed')
  end,
}

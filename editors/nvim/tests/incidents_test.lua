-- From the list of a session's incidents to a failing test, to the edit that caused it, to a fix.
local editor = require('editor')

local SESSION = 'session.jsonl'

---@param text string
local function await_line_with(text)
  editor.await(text, function()
    return vim.api.nvim_get_current_line():find(text, 1, true)
  end)
end

--- Opens the list, and presses Enter on its first row with these words.
---@param words string
local function go_to_incident(words)
  vim.cmd('Trajlint incidents')
  editor.equal(vim.bo.buftype, 'quickfix')
  assert(vim.fn.search('\\V' .. words, 'cw') > 0, editor.text())
  editor.press('<CR>')
end

return {
  ['from the incidents of a raw log to a failing test, its cause and a fork'] = function()
    editor.open(editor.fixture(SESSION))
    go_to_incident('TestPercent')
    await_line_with('--- FAIL: TestPercent')
    editor.contains(editor.hover(), 'by step 4')
    editor.press('gd')
    await_line_with('Percent can be simpler')

    editor.choose('^Fork before step 4')
    editor.press('gra')
    local records = vim.fn.readfile(editor.await_fork())
    editor.contains(table.concat(records), '`TestPercent` failed')
    assert(not table.concat(records):find('Percent can be simpler'), 'the fork holds the cause')
  end,

  ['from the incidents of a transcript to a failing test, its cause and an undo'] = function()
    vim.fn.mkdir('money')
    vim.fn.writefile(editor.fixture('shop/money/money.go'), 'money/money.go')
    editor.open(editor.fixture(SESSION))
    vim.cmd('Trajlint transcript')
    go_to_incident('TestDisplay')
    await_line_with('money_test.go:21')
    editor.equal({ vim.bo.filetype, vim.fn.winnr('$') }, { 'trajlint', 2 })
    editor.press('gd')
    await_line_with('Step 20')

    ---@diagnostic disable-next-line: duplicate-set-field
    vim.fn.confirm = function()
      return 1
    end
    editor.choose('^Undo the edit of step 20')
    editor.press('gra')
    await_line_with('"%d.%02d"')
    editor.equal(vim.fn.expand('%:t'), 'money.go')
  end,

  ['each incident is marked, and its causes follow it'] = function()
    editor.open(editor.fixture(SESSION))
    go_to_incident('not enough arguments')
    local rows = editor.text(vim.fn.getqflist({ qfbufnr = 0 }).qfbufnr)
    assert(rows:find('✓ step 12 [^\n]*\n +cause [^\n]*step 10 changed `Total`[^\n]*\n[^\n]*step 11 '), rows)
    assert(rows:find('✓ after 16 [^\n]*the user objected') and rows:find('✗ step 22 '), rows)
    vim.cmd.cnext()
    await_line_with('Total(taxRate int)')
  end,

  ['several causes leave the incidents in the quickfix list'] = function()
    editor.open(editor.fixture(SESSION))
    go_to_incident('not enough arguments')
    editor.press('gd')
    editor.await('the causes', function()
      return #vim.fn.getloclist(0) == 2
    end)
    editor.contains(vim.fn.getqflist({ title = 0 }).title, 'Incidents')
    editor.press('j<CR>')
    await_line_with('func Display')
  end,

  ['a run with no incident says so'] = function()
    editor.open(vim.list_slice(editor.fixture(), 1, editor.CAUSE - 1))
    editor.contains(editor.message_of('Trajlint incidents'), 'no failed check')
  end,
}

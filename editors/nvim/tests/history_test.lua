local editor = require('editor')

--- The session's log, where the agent keeps it, and the file that it left.
local function open_money()
  local logs = vim.fs.joinpath(vim.env.HOME, '.claude/projects', (vim.fn.getcwd():gsub('%W', '-')))
  vim.fn.mkdir(logs, 'p')
  vim.fn.writefile(editor.fixture('session.jsonl'), logs .. '/session.jsonl')
  vim.fn.mkdir('money')
  vim.fn.writefile(editor.fixture('shop/money/money.go'), 'money/money.go')
  vim.cmd.edit('money/money.go')
end

--- The texts of the tab page's windows, which must all be in diff mode.
---@return string[]
local function compared()
  return vim.tbl_map(function(window)
    assert(vim.wo[window].diff, 'a window is not in diff mode')
    return editor.text(vim.api.nvim_win_get_buf(window))
  end, vim.api.nvim_tabpage_list_wins(0))
end

return {
  ['a line of an unsaved file leads to the step that wrote it'] = function()
    open_money()
    vim.api.nvim_buf_set_lines(0, 0, 0, false, { '// Mine.' })
    editor.press('gg')
    editor.contains(editor.message_of('Trajlint blame'), 'No log shows an agent writing this line')
    editor.equal(vim.lsp.get_clients({ bufnr = 0 }), {})
    editor.press('15G')
    vim.cmd('Trajlint blame')
    editor.contains(editor.text(), 'Show the euro sign')
    editor.press('<CR>')
    editor.contains(vim.api.nvim_get_current_line(), 'Step 20')
  end,

  ["a search leads to a step, and that to its request's changes and to a file as it stood"] = function()
    open_money()
    editor.choose('step 12 error')
    vim.cmd('Trajlint search undefined in:errors')
    editor.contains(vim.api.nvim_get_current_line(), 'undefined: money.Format')

    editor.choose('money/money.go')
    vim.cmd('Trajlint changes')
    local before, after = unpack(compared())
    editor.equal((before:gsub('func Format', 'func Display')), after)
    assert(before ~= after, 'nothing changed')
    vim.cmd.tabclose()

    vim.cmd('Trajlint file money.go')
    local earlier, now = unpack(compared())
    editor.equal(earlier, after)
    editor.contains(now, '€')
    editor.contains(editor.message_of('Trajlint search zebrafish'), 'nothing was found')
  end,
}

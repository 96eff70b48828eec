local editor = require('editor')

---@param pattern string
local function await_line(pattern)
  editor.await(pattern, function()
    return vim.api.nvim_get_current_line():find(pattern)
  end)
end

return {
  ['the transcript has diagnostics, jumps, and a way back'] = function()
    editor.open(nil, 'a run [1] é%.jsonl')
    editor.press(editor.SYMPTOM .. 'G')
    vim.cmd('Trajlint transcript')
    editor.equal({ vim.bo.filetype, vim.bo.modifiable }, { 'trajlint', false })
    editor.contains(editor.text(), "sed -i '22,24d' src/pool.py")
    editor.diagnostic('step 5 of 9')
    editor.await_verdict('step 5 of 9')

    editor.press('gd')
    await_line('Step 5')
    vim.cmd('Trajlint transcript')
    editor.equal({ vim.fn.expand('%:t'), vim.fn.line('.') }, { 'a run [1] é%.jsonl', editor.CAUSE })
  end,

  ['the transcript follows a log that is not open'] = function()
    local lines = editor.fixture()
    vim.fn.writefile(vim.list_slice(lines, 1, editor.CAUSE - 1), 'run.log')
    vim.cmd('Trajlint transcript run.log')
    editor.await_verdict('')
    assert(not editor.text():find('22,24d'), 'step 5 is there too early')
    vim.fn.writefile(vim.list_slice(lines, editor.CAUSE), 'run.log', 'a')
    editor.await('the new steps', function()
      return editor.text():find('Step 9')
    end)
    editor.diagnostic('step 5 of 9')
  end,

  ['the user picks one of many runs'] = function()
    local function chat(task)
      local call = { id = '1', type = 'function', ['function'] = { name = 'bash', arguments = '{"command": "ls"}' } }
      local answer = { role = 'assistant', content = 'Done: ' .. task, tool_calls = { call } }
      local messages = { { role = 'user', content = task }, answer }
      return vim.json.encode({ messages = messages })
    end
    editor.open({ chat('Sort the list'), chat('Count the words') })
    editor.choose('Count the words')
    vim.cmd('Trajlint')
    editor.contains(editor.text(), 'Done: Count the words')
  end,

  ['escape codes and modelines in a trace do nothing'] = function()
    editor.open(editor.fixture('planted-markup.jsonl'))
    editor.press('4G')
    local hover = editor.hover()
    vim.cmd('Trajlint transcript')
    -- Any autocommand that is run by hand applies modelines.
    vim.cmd('autocmd User Probe :')
    vim.cmd('doautocmd User Probe')
    for _, text in ipairs({ hover, editor.text() }) do
      editor.contains(text, 'PLANTED')
      assert(not text:find('[\27\7]'), text)
    end
    editor.equal({ vim.bo.modeline, vim.bo.tabstop }, { false, 8 })
  end,
}

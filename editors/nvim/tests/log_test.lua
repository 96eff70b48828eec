-- The raw log.
local editor = require('editor')

return {
  ['from the symptom to the cause to a fork'] = function()
    editor.open()
    editor.equal(editor.diagnostic('step 5 of 9').lnum + 1, editor.CAUSE)

    editor.press(editor.SYMPTOM .. 'G')
    editor.contains(editor.hover(), "no attribute 'close'")
    editor.press('gd')
    editor.await('the cause', function()
      return vim.fn.line('.') == editor.CAUSE
    end)

    editor.choose('^Fork before step 5')
    editor.press('gra')
    local records = vim.tbl_map(vim.json.decode, vim.fn.readfile(editor.await_fork()))
    editor.contains(vim.json.encode(records), 'toolu_01Pool0004')
    assert(not vim.json.encode(records):find('toolu_01Pool0005'), 'the fork holds the decisive step')
    editor.equal(vim.fn.readfile('run.jsonl'), editor.fixture())
  end,

  ['hints and lenses need no set-up'] = function()
    editor.open()
    editor.await('the hint of step 7', function()
      vim.cmd.redraw()
      return vim.inspect(vim.lsp.inlay_hint.get({ bufnr = 0 })):find('7 Bash')
    end)
    editor.await('the verdict as a lens', function()
      return vim.inspect(vim.lsp.codelens.get({ bufnr = 0 })):find('step 5 of 9')
    end)
    editor.equal(vim.wo.wrap, false)
  end,

  ['other JSON is left as it was'] = function()
    vim.fn.writefile({ '{"name": "a"}', '{"name": "b"}' }, 'data.jsonl')
    vim.cmd.edit('data.jsonl')
    editor.await('the server', function()
      return vim.lsp.get_clients({ bufnr = 0 })[1]
    end)
    editor.contains(editor.message_of('Trajlint cause'), 'trace')
    editor.equal(vim.diagnostic.get(0), {})
    editor.equal(
      { vim.wo.wrap, vim.lsp.inlay_hint.is_enabled({ bufnr = 0 }), vim.fn.maparg('gd') },
      { true, false, '' }
    )
  end,

  ['an unnamed buffer is not sent'] = function()
    vim.api.nvim_buf_set_lines(0, 0, -1, false, editor.fixture())
    vim.bo.filetype = 'jsonl'
    local unnamed = vim.api.nvim_get_current_buf()
    editor.open()
    editor.equal(vim.lsp.get_clients({ bufnr = unnamed }), {})
  end,

  ['a growing log is followed'] = function()
    local lines = editor.fixture()
    editor.open(vim.list_slice(lines, 1, editor.CAUSE - 1))
    editor.equal(vim.diagnostic.get(0), {})
    vim.fn.writefile(vim.list_slice(lines, editor.CAUSE, editor.CAUSE + 2), 'run.jsonl', 'a')
    editor.await_verdict('5 steps')
    editor.equal(vim.fn.line('$'), editor.CAUSE + 2)

    vim.cmd('Trajlint transcript')
    vim.fn.writefile(vim.list_slice(lines, editor.CAUSE + 3), 'run.jsonl', 'a')
    editor.await('a finding on the new last step', function()
      return vim.fn.getline(editor.diagnostic('^the agent claimed').lnum + 1):find('Step 9')
    end)
  end,

  ['a 60 MB log is diagnosed'] = function()
    local lines = editor.fixture()
    lines[23] = lines[23]:gsub('5 deletions', '%0' .. ('\\n# padding'):rep(5500000), 1)
    editor.open(lines)
    assert(vim.fn.getfsize('run.jsonl') > 60e6, 'the log is too small')
    vim.cmd('Trajlint cause')
    editor.equal(vim.fn.line('.'), editor.CAUSE)
  end,

  ['the outline lists the steps'] = function()
    editor.open()
    editor.press('gO')
    editor.await('step 5 in the location list', function()
      return vim.iter(vim.fn.getloclist(0)):find(function(item)
        return item.lnum == editor.CAUSE and item.text:find('5')
      end)
    end)
  end,
}

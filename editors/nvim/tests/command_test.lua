-- `:Trajlint` and `:checkhealth`.
local editor = require('editor')

return {
  ['the chain goes to the quickfix list'] = function()
    editor.open()
    vim.cmd('Trajlint chain')
    local lines = {}
    for _, item in ipairs(vim.fn.getqflist()) do
      lines[vim.trim(item.module)] = item.lnum
    end
    editor.equal(lines.cause, editor.CAUSE)
    assert(lines.symptom > lines.cause, 'the chain is out of order')
  end,

  ["the project's recent runs open from an empty editor"] = function()
    local logs = vim.fs.joinpath(vim.env.HOME, '.claude/projects', (vim.fn.getcwd():gsub('%W', '-')))
    vim.fn.mkdir(logs, 'p')
    vim.fn.writefile(editor.fixture(), logs .. '/session.jsonl')
    editor.choose('Pool.acquire.*step 5')
    vim.cmd('Trajlint runs')
    editor.diagnostic('step 5 of 9')
  end,

  ['the flow picture opens in the browser'] = function()
    local opened
    ---@diagnostic disable-next-line: duplicate-set-field
    vim.ui.open = function(uri)
      opened = uri
      return vim.system({ vim.v.progpath, '--version' })
    end
    editor.open()
    vim.cmd('Trajlint flow')
    local page = editor.await('a page', function()
      return opened
    end)
    editor.contains(vim.fn.readblob(vim.uri_to_fname(page)), 'data-step="5"')
  end,

  ['the outcome can be set and taken back'] = function()
    editor.open()
    vim.cmd('Trajlint outcome passed')
    editor.await_verdict('[Pp]assed')
    vim.cmd('Trajlint outcome recorded')
    editor.await_verdict('step 5 of 9')
  end,

  ['a test log becomes the verdict'] = function()
    editor.open(vim.list_slice(editor.fixture(), 1, editor.CAUSE + 2))
    editor.await_verdict('no failure')
    local failure = "FAILED tests/test_pool.py::test_close - AttributeError: 'Pool' object has no attribute 'close'"
    vim.fn.writefile({ failure, '1 failed, 4 passed in 0.05s' }, 'test output.txt')
    vim.cmd('Trajlint tests ' .. vim.fn.getcompletion('Trajlint tests te', 'cmdline')[1]:gsub(' ', '\\ '))
    editor.await_verdict('step %d of 5')
  end,

  ['an investigation can be cancelled'] = function()
    local silent_model, asked, hung_up = assert(vim.uv.new_tcp(), 'no socket'), false, false
    silent_model:bind('127.0.0.1', 0)
    silent_model:listen(1, function()
      local connection = assert(vim.uv.new_tcp(), 'no socket')
      silent_model:accept(connection)
      connection:read_start(function(_, data)
        asked, hung_up = true, data == nil
      end)
    end)
    vim.fn.mkdir(vim.env.TRAJLINT_HOME)
    local url = ('base-url = "http://127.0.0.1:%d"'):format(silent_model:getsockname().port)
    vim.fn.writefile({ '[model]', url, 'name = "mock"' }, vim.env.TRAJLINT_HOME .. '/trajlint.toml')

    editor.open()
    vim.cmd('Trajlint investigate')
    editor.await('a request', function()
      return asked
    end)
    editor.equal(hung_up, false)
    vim.cmd('Trajlint cancel')
    editor.await('its end', function()
      return hung_up
    end)
  end,

  ['subcommands complete, and mistakes are explained'] = function()
    editor.equal(
      vim.fn.getcompletion('Trajlint c', 'cmdline'),
      { 'cancel', 'cause', 'chain', 'changes', 'compare', 'confirm' }
    )
    editor.equal(vim.fn.getcompletion('Trajlint outcome p', 'cmdline'), { 'passed' })
    editor.contains(editor.message_of('Trajlint nope'), 'cancel, cause, chain')
    editor.contains(editor.message_of('Trajlint cause'), 'open a log first')
    editor.contains(editor.message_of('Trajlint transcript missing.jsonl'), 'missing.jsonl')
  end,

  ['the health check asks the server'] = function()
    vim.cmd('checkhealth trajlint')
    editor.contains(editor.text(), 'The server answers')
  end,

  ['a missing binary is named by the health check'] = function()
    vim.lsp.config('trajlint', { cmd = { 'no-such-trajlint', 'server' } })
    vim.cmd('checkhealth trajlint')
    editor.contains(editor.text(), 'no-such-trajlint was not found')
  end,

  ['the help covers every subcommand'] = function()
    local help = vim.fn.readblob(vim.api.nvim_get_runtime_file('doc/trajlint.txt', false)[1])
    for _, name in ipairs(vim.fn.getcompletion('Trajlint ', 'cmdline')) do
      editor.contains(help, ':Trajlint ' .. name)
    end
    vim.cmd.help('trajlint-settings')
  end,
}

if vim.g.loaded_trajlint then
  return
end
vim.g.loaded_trajlint = true

if vim.fn.has('nvim-0.12') == 0 then
  vim.notify('trajlint needs Neovim 0.12 or later', vim.log.levels.WARN)
  return
end

vim.filetype.add({
  extension = { ndjson = 'jsonl', traj = 'json' },
  -- Harbor keeps an agent's JSON lines under these names.
  pattern = { ['.*/agent/claude%-code%.txt'] = 'jsonl', ['.*/agent/codex%.txt'] = 'jsonl' },
})
vim.lsp.enable('trajlint')

vim.api.nvim_create_autocmd('BufReadCmd', {
  group = vim.api.nvim_create_augroup('trajlint', {}),
  pattern = 'trajlint://*',
  callback = function(event)
    require('trajlint.virtual').read(event.buf)
  end,
})

vim.api.nvim_create_autocmd('BufReadPost', {
  group = 'trajlint',
  pattern = { '*/verifier/test-stdout.txt', '*/panes/post-test.txt', 'test_output.txt' },
  callback = function(event)
    require('trajlint.keys').of_verifier_log(event.buf)
  end,
})

vim.api.nvim_create_autocmd('LspProgress', {
  group = 'trajlint',
  callback = function(event)
    if (vim.lsp.get_client_by_id(event.data.client_id) or {}).name == 'trajlint' then
      require('trajlint.progress').show(event.data.params.value)
    end
  end,
})

vim.api.nvim_create_user_command('Trajlint', function(call)
  require('trajlint.command').run(call.args)
end, {
  desc = "Diagnose an agent's run",
  nargs = '*',
  complete = function(lead, line, cursor)
    return require('trajlint.command').complete(lead, line:sub(1, cursor))
  end,
})

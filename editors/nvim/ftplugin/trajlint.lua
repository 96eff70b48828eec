local window = vim.wo[0][0]
window.wrap, window.linebreak, window.breakindent = true, true, true
window.foldmethod, window.foldexpr, window.foldlevel = 'expr', 'v:lua.vim.lsp.foldexpr()', 99

-- The server says which text is what, by semantic tokens.
for style, group in pairs({
  heading = 'Directory',
  step = 'Title',
  caption = 'Comment',
  thought = 'Comment',
  command = 'Function',
  added = 'Added',
  removed = 'Removed',
  failure = 'DiagnosticError',
  remark = 'DiagnosticWarn',
  strong = '@markup.strong',
  emphasis = '@markup.italic',
  code = 'String',
  gap = 'Special',
}) do
  vim.api.nvim_set_hl(0, ('@lsp.type.%s.trajlint'):format(style), { link = group, default = true })
end

local window = vim.wo[0][0]
window.wrap, window.linebreak, window.breakindent = true, true, true
window.foldmethod, window.foldexpr, window.foldlevel = 'expr', 'v:lua.vim.lsp.foldexpr()', 99

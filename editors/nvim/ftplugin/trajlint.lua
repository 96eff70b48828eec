local window = vim.wo[0][0]
window.conceallevel, window.concealcursor = 2, 'nc'
window.linebreak, window.breakindent = true, true
window.foldmethod, window.foldexpr, window.foldlevel = 'expr', 'v:lua.vim.lsp.foldexpr()', 99

-- Showing the server's long work, which Neovim does not do by itself.
local M = {}

---@param value { kind: string, title?: string, message?: string }
function M.show(value)
  local text = ''
  if value.kind ~= 'end' then
    local news = table.concat({ value.title or '', value.message }, ': ')
    local hint = ' (:Trajlint cancel)'
    -- A longer line would wait for a key.
    text = vim.fn.strcharpart(news:gsub('%c', ' '), 0, math.max(vim.v.echospace - #hint, 0)) .. hint
  end
  vim.api.nvim_echo({ { text } }, false, {})
end

return M

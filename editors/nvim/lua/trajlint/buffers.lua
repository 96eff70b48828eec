-- What the server's notifications do to buffers. A buffer that holds no run is left as it was.
local M = {}

local YES, NO, MORE = 1, 2, 3

--- Goes by the name, since Neovim and the server escape different characters in a URI.
---@param uri string
---@return integer?
function M.loaded(uri)
  local name = vim.uri_to_fname(uri)
  return vim.iter(vim.api.nvim_list_bufs()):find(function(buffer)
    return vim.api.nvim_buf_is_loaded(buffer) and vim.uri_to_fname(vim.uri_from_bufnr(buffer)) == name
  end)
end

--- Wrapped, a few records fill the screen; and the hints, which are all that can be read, are faint by default.
---@param buffer integer
local function set_up_windows(buffer)
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    vim.wo[window][0].wrap = vim.bo[buffer].filetype == 'trajlint'
    vim.wo[window][0].winhighlight = 'LspInlayHint:Comment,LspCodeLens:Special'
    if vim.bo[buffer].filetype == 'trajlint' and vim.wo[window].winbar == '' then
      vim.wo[window][0].winbar = "%{get(b:,'trajlint_title','')}%<"
    end
  end
end

--- A transcript says at each step what was found there. A raw log gets it in virtual lines, which do not wrap.
---@param buffer integer
local function virtual_lines(_, buffer)
  local longest = math.max(vim.fn.winwidth(vim.fn.win_findbuf(buffer)[1] or 0) - 20, 20)
  local function wrapped(diagnostic)
    local lines = {}
    for word in diagnostic.message:gmatch('%S+') do
      local joined = #lines > 0 and lines[#lines] .. ' ' .. word
      if joined and #joined <= longest then
        lines[#lines] = joined
      else
        table.insert(lines, word)
      end
    end
    return table.concat(lines, '\n')
  end
  return vim.bo[buffer].filetype ~= 'trajlint' and { format = wrapped }
end

--- Turns on what Neovim leaves off by default.
---@param buffer integer
---@param client_id integer
local function adopt(buffer, client_id)
  vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  vim.lsp.codelens.enable(true, { bufnr = buffer })
  local namespace = vim.lsp.diagnostic.get_namespace(client_id)
  vim.diagnostic.config({ virtual_lines = virtual_lines, virtual_text = false, severity_sort = true }, namespace)
  require('trajlint.keys').of_run(buffer)
  set_up_windows(buffer)
  vim.api.nvim_exec_autocmds('User', { pattern = 'TrajlintRun', data = { buf = buffer }, modeline = false })
end

---@param status trajlint.Status
---@param client_id integer
function M.on_status(status, client_id)
  local buffer = M.loaded(status.uri)
  if not buffer or #status.runs == 0 then
    return
  end
  local first = vim.b[buffer].trajlint_verdict == nil
  vim.b[buffer].trajlint_verdict = #status.runs == 1 and status.runs[1].verdict or ('%d runs'):format(#status.runs)
  if vim.bo[buffer].filetype == 'trajlint' then
    vim.b[buffer].trajlint_title = status.runs[1].title
  end
  if first then
    adopt(buffer, client_id)
  end
end

--- Follows a log that is still being written, unless that would lose the user's changes.
---@param uri string
function M.reload(uri)
  local buffer = M.loaded(uri)
  if buffer and vim.o.autoread and not vim.bo[buffer].modified then
    vim.cmd.checktime({ args = { tostring(buffer) }, mods = { silent = true } })
  end
end

--- Shows a fix's change a page at a time, and asks whether the server may write it.
---@param fix { title: string, diff: string, uris: string[] }
---@return 'given'|'refused'|'unsaved'
function M.preview(fix)
  for _, uri in ipairs(fix.uris) do
    local buffer = M.loaded(uri)
    if buffer and vim.bo[buffer].modified then
      return 'unsaved'
    end
  end
  local lines, room = vim.split(fix.diff, '\n', { trimempty = true }), math.max(vim.o.lines - 8, 4)
  local first = 1
  while true do
    local shown = vim.tbl_map(function(line)
      return vim.fn.strcharpart(line, 0, vim.o.columns - 1)
    end, vim.list_slice(lines, first, first + room - 1))
    first = first + room
    local has_more = first <= #lines
    if has_more then
      table.insert(shown, ('(%d more lines)'):format(#lines - first + 1))
    end
    table.insert(shown, fix.title)
    vim.cmd.redraw()
    local answer = vim.fn.confirm(table.concat(shown, '\n'), has_more and '&Yes\n&No\n&More' or '&Yes\n&No', NO)
    if answer ~= MORE then
      return answer == YES and 'given' or 'refused'
    end
  end
end

---@param uri string
function M.save(uri)
  local buffer = M.loaded(uri)
  if buffer then
    vim.api.nvim_buf_call(buffer, function()
      -- Neovim leaves a new file's one empty line below the text that was put in it.
      if vim.fn.getline('$') == '' then
        vim.api.nvim_buf_set_lines(buffer, -2, -1, false, {})
      end
      -- No autocommands: a format-on-save would break a log's one record a line.
      vim.cmd.update({ mods = { silent = true, noautocmd = true } })
    end)
  end
end

return M

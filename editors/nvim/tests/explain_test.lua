-- From a failed run to a model's explanation, with the real Claude Code in front of a scripted model.
local editor = require('editor')

---@param text string
---@return string
local function event_stream(text)
  local usage = { input_tokens = 1, output_tokens = 1 }
  local message = { id = 'm', type = 'message', role = 'assistant', model = 'm', content = {}, usage = usage }
  local events = {
    { type = 'message_start', message = message },
    { type = 'content_block_start', index = 0, content_block = { type = 'text', text = '' } },
    { type = 'content_block_delta', index = 0, delta = { type = 'text_delta', text = text } },
    { type = 'content_block_stop', index = 0 },
    { type = 'message_delta', delta = { stop_reason = 'end_turn' }, usage = usage },
    { type = 'message_stop' },
  }
  return vim.iter(events):fold('', function(stream, event)
    return ('%sevent: %s\ndata: %s\n\n'):format(stream, event.type, vim.json.encode(event))
  end)
end

--- Puts Claude Code on the PATH, with a model on loopback that is also its proxy, so that no request leaves the machine.
---@return string[] requests All that reaches the model.
local function install_claude()
  local agents = assert(vim.env.TRAJLINT_AGENTS, 'set TRAJLINT_AGENTS to the folder of claude; .ci/editors does')
  local body = event_stream(table.concat(editor.fixture('unexplained.answer.txt'), '\n'))
  local head = 'HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\ncontent-length: %d\r\n\r\n'
  local model, requests = assert(vim.uv.new_tcp(), 'no socket'), {}
  model:bind('127.0.0.1', 0)
  model:listen(8, function()
    local connection, request = assert(vim.uv.new_tcp(), 'no socket'), ''
    model:accept(connection)
    connection:read_start(function(_, data)
      request = request .. (data or '')
      local _, head_end = request:find('\r\n\r\n', 1, true)
      local length = tonumber(request:lower():match('content%-length: (%d+)')) or 0
      if not data or (head_end and #request >= head_end + length) then
        table.insert(requests, request)
        connection:read_stop()
        connection:write(head:format(#body) .. body, function()
          connection:close()
        end)
      end
    end)
  end)
  local url = ('http://127.0.0.1:%d'):format(model:getsockname().port)
  vim.env.ANTHROPIC_BASE_URL, vim.env.HTTPS_PROXY, vim.env.HTTP_PROXY = url, url, url
  vim.env.NO_PROXY, vim.env.ANTHROPIC_API_KEY = '127.0.0.1', 'key-for-the-script'
  vim.env.CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC = '1'
  vim.env.PATH = agents .. ':' .. vim.env.PATH
  return requests
end

---@param requests string[]
---@return integer
local function times_asked(requests)
  return #vim.tbl_filter(function(request)
    return request:find('Raise the timeout to ten minutes', 1, true) ~= nil
  end, requests)
end

local function open()
  editor.open(editor.fixture('unexplained.json'), 'run.json')
  editor.await_verdict('does not show why')
end

return {
  ['a new user gets an explanation in two actions, pays once, and can take it back'] = function()
    local requests, echoed = install_claude(), ''
    ---@diagnostic disable-next-line: duplicate-set-field
    vim.api.nvim_echo = function(chunks)
      echoed = echoed .. chunks[1][1]
    end
    open()
    editor.choose('^Claude Code: to the provider')
    vim.cmd('Trajlint explain')
    editor.diagnostic('ten minutes became `100`.*says claude')
    editor.contains(echoed, '(:Trajlint cancel)')
    editor.equal(vim.fn.readfile(vim.env.TRAJLINT_HOME .. '/trajlint.toml'), { '[model]', 'command = ["claude"]' })

    vim.cmd('Trajlint cause')
    editor.contains(editor.hover(), 'Ten minutes are 600 seconds')
    editor.choose('no second question')
    editor.contains(editor.message_of('Trajlint explain'), 'Ten minutes are 600 seconds')
    editor.equal(times_asked(requests), 1)
    vim.cmd('Trajlint unexplain')
    editor.await_verdict('does not show why')
  end,

  ['a refusal to choose a model sends nothing'] = function()
    local requests, question = install_claude(), nil
    ---@diagnostic disable-next-line: duplicate-set-field
    vim.ui.select = function(_, options, on_choice)
      question = options.prompt
      on_choice(nil)
    end
    open()
    vim.cmd('Trajlint explain')
    editor.await('the end of the command', function()
      return question
        and not vim.iter(require('trajlint.server').client().requests):any(function(...)
          return select(-1, ...).method == 'workspace/executeCommand'
        end)
    end)
    editor.contains(question or '', 'Sends the prompts, steps, changes and test results of this run')
    editor.equal({ requests, vim.fn.filereadable(vim.env.TRAJLINT_HOME .. '/trajlint.toml') }, { {}, 0 })
  end,
}

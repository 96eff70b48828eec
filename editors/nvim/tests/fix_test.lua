-- Fixes that change or create files.
local editor = require('editor')

local YES, NO = 1, 2

--- Picks the lesson, gives `answer` when asked, and waits until the server is done.
---@param answer integer
local function add_lesson(answer)
  local question
  ---@diagnostic disable-next-line: duplicate-set-field
  vim.fn.confirm = function(message)
    question = message
    return answer
  end
  local client = vim.lsp.get_clients()[1]
  editor.choose('^Add a lesson')
  editor.press('gra')
  editor.await('the question, and the end of the fix', function()
    return question and vim.tbl_isempty(client.requests)
  end)
  editor.contains(question, 'line numbers')
end

return {
  ['a lesson is added to a file only when the user agrees'] = function()
    vim.fn.writefile({ '# Notes' }, 'AGENTS.md')
    editor.open()
    add_lesson(NO)
    editor.equal(vim.fn.bufloaded('AGENTS.md'), 0)
    add_lesson(YES)
    editor.contains(table.concat(vim.fn.readfile('AGENTS.md')), 'line numbers')
  end,

  ['a file with unsaved changes is left alone'] = function()
    vim.fn.writefile({ '# Notes' }, 'AGENTS.md')
    editor.open()
    local notes = vim.fn.bufadd('AGENTS.md')
    vim.fn.bufload(notes)
    vim.api.nvim_buf_set_lines(notes, 0, 0, false, { 'unsaved' })
    local said = ''
    ---@diagnostic disable-next-line: duplicate-set-field
    vim.notify = function(message)
      said = said .. message
    end
    editor.choose('^Add a lesson')
    editor.press('gra')
    editor.await('the refusal', function()
      return said:find('unsaved changes')
    end)
    editor.equal(editor.text(notes), 'unsaved\n# Notes')
    editor.equal(vim.fn.readfile('AGENTS.md'), { '# Notes' })
  end,

  ['a lesson that is refused leaves no empty file'] = function()
    editor.open()
    add_lesson(NO)
    editor.equal(vim.fn.glob('*.md'), '')
  end,

  ['a repair applies to a buffer that was edited'] = function()
    editor.open()
    editor.press('onpm warn deprecated<Esc>')
    editor.choose('^Repair')
    editor.press('gra')
    editor.await('the log as it was', function()
      return editor.text() == table.concat(editor.fixture(), '\n')
    end)
  end,

  ['a fork is saved whatever its path holds'] = function()
    vim.fn.mkdir('é [1]')
    editor.open(nil, 'é [1]/run.jsonl')
    editor.choose('^Fork before step 5')
    editor.press('gra')
    editor.await('the fork on the disk', function()
      return vim.iter(vim.fn.readdir('é [1]')):find(function(name)
        return name ~= 'run.jsonl' and vim.fn.getfsize('é [1]/' .. name) > 0
      end)
    end)
  end,
}

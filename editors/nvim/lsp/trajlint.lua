---@type vim.lsp.Config
return {
  cmd = { 'trajlint', 'server' },
  filetypes = { 'json', 'jsonl', 'trajlint' },
  -- Agents keep their logs outside the project, so the root comes from where you work, not from the file.
  root_dir = function(buffer, on_dir)
    -- All unnamed buffers have one URI, which leads back to none of them.
    if vim.api.nvim_buf_get_name(buffer) ~= '' then
      on_dir(require('trajlint.server').root())
    end
  end,
  init_options = {
    virtualDocuments = true,
    notifications = true,
    previews = true,
    prompts = true,
    commands = {
      'trajlint.setTestOutput',
      'trajlint.showIncidents',
      'trajlint.showRequestChanges',
      'trajlint.showFileAtStep',
    },
  },
  commands = {
    ['trajlint.showIncidents'] = function(command)
      require('trajlint.actions').incidents(command.arguments[1] --[[@as trajlint.Target]])
    end,
    ['trajlint.showRequestChanges'] = function(command)
      require('trajlint.command').reporting(require('trajlint.past').changes, command.arguments[1], 'request')
    end,
    ['trajlint.showFileAtStep'] = function(command)
      require('trajlint.command').reporting(require('trajlint.past').file, command.arguments[1])
    end,
    ['trajlint.setTestOutput'] = function(command)
      require('trajlint.actions').ask_for_test_output(command.arguments[1] --[[@as trajlint.Target]])
    end,
  },
  handlers = {
    ['trajlint/status'] = function(_, status, context)
      require('trajlint.buffers').on_status(status, context.client_id)
    end,
    ['trajlint/changedOnDisk'] = function(_, file)
      require('trajlint.buffers').reload(file.uri)
    end,
    ['trajlint/save'] = function(_, file)
      require('trajlint.buffers').save(file.uri)
    end,
    ['trajlint/preview'] = function(_, fix)
      return require('trajlint.buffers').preview(fix)
    end,
    ['trajlint/input'] = function(_, question)
      return require('trajlint.prompts').input(question)
    end,
    ['trajlint/terminal'] = function(_, terminal)
      return require('trajlint.prompts').terminal(terminal)
    end,
    ['workspace/textDocumentContent/refresh'] = function(_, document)
      require('trajlint.virtual').refresh(document.uri)
      return vim.NIL
    end,
  },
}

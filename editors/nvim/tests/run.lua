-- Runs each test of *_test.lua in a Neovim of its own, with an empty home and project:
--   nvim --clean -l tests/run.lua [PART OF A NAME]
local script = vim.fs.abspath(arg[0])
local folder = vim.fs.dirname(script)
package.path = folder .. '/?.lua;' .. package.path

---@type table<string, fun()>
local tests = {}
for _, file in ipairs(vim.fn.glob(folder .. '/*_test.lua', false, true)) do
  tests = vim.tbl_extend('error', tests, dofile(file))
end

if arg[1] == '--inside' then
  -- Scripts run verbosely, which turns some of the editor's silences into errors.
  vim.o.verbose = 0
  local passed, failure = xpcall(tests[arg[2]], debug.traceback)
  io.write(passed and vim.v.errmsg or failure)
  vim.cmd((passed and vim.v.errmsg == '') and 'qall!' or 'cquit')
end

---@param name string
---@return vim.SystemCompleted
local function run_alone(name)
  local home = vim.fn.tempname()
  vim.fn.mkdir(home .. '/project/.git', 'p')
  local env = { HOME = home, TRAJLINT_HOME = home .. '/trajlint', PATH = vim.env.PATH, VIMRUNTIME = vim.env.VIMRUNTIME }
  env.TRAJLINT_AGENTS = vim.env.TRAJLINT_AGENTS
  local plugin = ('lua vim.opt.runtimepath:prepend(%q)'):format(vim.fs.dirname(folder))
  local command = { vim.v.progpath, '--clean', '-n', '--cmd', plugin, '-l', script, '--inside', name }
  return vim.system(command, { cwd = home .. '/project', env = env, clear_env = true }):wait(300000)
end

local ran, failed = 0, 0
for name in vim.spairs(tests) do
  if name:find(arg[1] or '', 1, true) then
    local result = run_alone(name)
    ran, failed = ran + 1, failed + (result.code == 0 and 0 or 1)
    io.write(
      result.code == 0 and ('ok nvim: %s\n'):format(name)
        or ('FAILED nvim: %s\n%s\n'):format(name, result.stdout .. result.stderr)
    )
  end
end
os.exit((ran > 0 and failed == 0) and 0 or 1)

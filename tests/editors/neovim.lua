-- Types and hovers with real keys in a child Neovim, which reads the user's init.lua, and prints what it showed.
local child = vim.fn.jobstart({ vim.v.progpath, "--embed", "--headless", "-n", "note.md" }, { rpc = true })

local function press_keys(keys)
  vim.rpcrequest(child, "nvim_input", keys)
end

local function wait_until(code)
  local value
  assert(vim.wait(60000, function()
    value = vim.rpcrequest(child, "nvim_exec_lua", code, {})
    return value and value ~= vim.NIL
  end, 50), "timed out: " .. code)
  return value
end

local observed = {}
wait_until("return #vim.lsp.get_clients({ bufnr = 0 }) > 0")
press_keys("GoFor more informa")
observed.ghost_text = wait_until([[
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true })) do
    if mark[4].virt_text and mark[3] == #"For more informa" then return mark[4].virt_text[1][1] end
  end
]])
press_keys("<Tab>")
observed.line = wait_until("local line = vim.api.nvim_get_current_line() return line ~= 'For more informa' and line")
press_keys("<Esc>gg0fcK")
observed.hover = wait_until([[
  local window = vim.b.lsp_floating_preview
  return window and table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true), "\n")
]])
vim.fn.jobstop(child)
io.write(vim.json.encode(observed))

-- Edits the open buffer, and prints the hover of "car" in its third line.
assert(vim.wait(60000, function()
  return #vim.lsp.get_clients({ bufnr = 0 }) > 0
end, 50))
vim.api.nvim_buf_set_text(0, 2, 0, 2, 0, { "My sister bought a big car yesterday." })
local params = { textDocument = vim.lsp.util.make_text_document_params(), position = { line = 2, character = 24 } }
local _, response = next(vim.lsp.buf_request_sync(0, "textDocument/hover", params, 60000))
io.write(response.result.contents.value)

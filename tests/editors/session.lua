-- Edits the open script in Neovim as a user would, and writes what the server said to result.json.
local function ask(method, line, column)
  vim.api.nvim_win_set_cursor(0, { line, column })
  local params = vim.lsp.util.make_position_params(0, 'utf-16')
  local _, response = next(vim.lsp.buf_request_sync(0, 'textDocument/' .. method, params, 60000))
  return response.result
end

local function wait_for_diagnostics(count)
  assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == count end))
  return vim.diagnostic.get(0)
end

local mistake = wait_for_diagnostics(1)[1]
vim.api.nvim_buf_set_text(0, mistake.lnum, mistake.col, mistake.lnum, mistake.end_col, { 'peg' })
wait_for_diagnostics(0)

local result = {
  mended = vim.fn.getline(3),
  hover = ask('hover', 3, mistake.col).contents.value,
  signature = ask('signatureHelp', 3, mistake.col + 4).signatures[1].label,
  completion = ask('completion', 3, mistake.col + 2)[1].label,
}
vim.lsp.util.jump_to_location(ask('definition', 3, mistake.col), 'utf-16')
result.cursor = vim.api.nvim_win_get_cursor(0)
vim.fn.writefile({ vim.fn.json_encode(result) }, 'result.json')

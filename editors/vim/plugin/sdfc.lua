-- Starts one `sdfc --lsp` for all the scripts that Neovim opens. Set g:sdfc_command to a list to
-- name another program or add -I folders.
local client

local function attach(event)
  local command = vim.g.sdfc_command or { 'sdfc', '--lsp' }
  if vim.fn.executable(command[1]) == 0 then return end
  local config = { name = 'sdfc', cmd = command }
  if vim.lsp.start then
    vim.lsp.start(config)
  else
    -- Before 0.8, Neovim leaves the sharing of a server and its options to us.
    if not client or vim.lsp.client_is_stopped(client) then client = vim.lsp.start_client(config) end
    vim.lsp.buf_attach_client(event.buf, client)
    vim.bo[event.buf].omnifunc = 'v:lua.vim.lsp.omnifunc'
    vim.bo[event.buf].tagfunc = 'v:lua.vim.lsp.tagfunc'
  end
  -- These two keys are Neovim's own from 0.11 on.
  vim.keymap.set('n', 'K', vim.lsp.buf.hover, { buffer = event.buf })
  vim.keymap.set('i', '<C-S>', vim.lsp.buf.signature_help, { buffer = event.buf })
end

vim.api.nvim_create_autocmd('FileType', { pattern = 'sdfc', callback = attach })

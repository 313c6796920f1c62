" Other formats share this extension. The file type `sdf` is Vim's own name for chip timing.
autocmd BufNewFile,BufRead *.sdf,*.SDF
      \ if getline(1) !~? '^\s*\(<\|(DELAYFILE\)' && getline(4) !~# 'V[23]000' |
      \   set filetype=sdfc |
      \ endif

" One step in after an open bracket, and for the lines of a chain that start with a dot.
if exists('b:did_indent')
  finish
endif
let b:did_indent = 1

setlocal indentexpr=SdfcIndent(v:lnum) indentkeys=0},0),0],0.,!^F,o,O
let b:undo_indent = 'setlocal indentexpr< indentkeys<'

function! SdfcIndent(number) abort
  let above = prevnonblank(a:number - 1)
  let [previous, line] = [getline(above), getline(a:number)]
  let chain = '^\s*\.\h'
  let opens = previous =~# '[[({]\s*\(//.*\)\?$'
  let steps = opens - (line =~# '^\s*[])}]') + (line =~# chain) - (previous =~# chain && !opens)
  return max([0, indent(above) + steps * shiftwidth()])
endfunction

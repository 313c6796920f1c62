if exists('b:current_syntax')
  finish
endif

syntax keyword sdfcKeyword let var fn param in return break continue
syntax keyword sdfcInclude import
syntax match sdfcInclude /\%("\s*\)\@9<=\<as\>/
syntax keyword sdfcConditional if else
syntax keyword sdfcRepeat for while
syntax keyword sdfcBoolean true false
syntax keyword sdfcConstant none pi tau time

syntax match sdfcOperator "[-+*/%^!<>=?]\|&&\|||"
syntax match sdfcFunction "\<\h\w*\ze\s*[({]"
syntax match sdfcLabel "\%(\%(^\|[(,]\)\s*\)\@40<=\h\w*\ze:"
syntax match sdfcNumber "\%(\<\d\+\.\?\d*\|\w\@1<!\.\d\+\)\%([eE][-+]\?\d\+\)\?\%(deg\)\?"
syntax match sdfcColor "#\%(\x\{3}\)\{1,2}\>"
syntax match sdfcEscape +\\["\\n]+ contained
syntax region sdfcString start=+"+ end=+"+ oneline contains=sdfcEscape

syntax keyword sdfcTodo TODO FIXME contained
syntax match sdfcComment "//.*" contains=sdfcTodo,@Spell
syntax match sdfcDoc "///\%([^/].*\|$\)" contains=sdfcTodo,@Spell
syntax region sdfcComment start="/\*" end="\*/" contains=sdfcTodo,@Spell
syntax sync ccomment sdfcComment

highlight default link sdfcKeyword Keyword
highlight default link sdfcInclude Include
highlight default link sdfcConditional Conditional
highlight default link sdfcRepeat Repeat
highlight default link sdfcBoolean Boolean
highlight default link sdfcConstant Constant
highlight default link sdfcOperator Operator
highlight default link sdfcFunction Function
highlight default link sdfcLabel Label
highlight default link sdfcNumber Number
highlight default link sdfcColor Constant
highlight default link sdfcEscape SpecialChar
highlight default link sdfcString String
highlight default link sdfcTodo Todo
highlight default link sdfcComment Comment
highlight default link sdfcDoc SpecialComment

let b:current_syntax = 'sdfc'

" Highlights DOIR. Where two patterns start at one place, the later one wins.
if exists('b:current_syntax')
  finish
endif
let s:options = &cpoptions
set cpoptions&vim

syntax iskeyword @,48-57,_,192-255
syntax case match

" These are not `syntax keyword`s, since any word may follow a `.` or name a field.
function! s:Words(group, words, after) abort
  execute 'syntax match' a:group '/\<\%(' . join(split(a:words), '\|') . '\)\>' . a:after . '/'
endfunction
let s:unless_declared = '\%(\s*:\)\@!'

syntax match doirName /\<\K\k*/
syntax match doirCall /\<\K\k*\ze(/
syntax match doirType /\<\u\k*/
syntax match doirFunction /\<\K\k*\ze\s*:\s*(\%(\s*$\|)\|@\|\.\.\.\|\%(comptime\s\+\)\=\k\+\s*:\)/
call s:Words('doirType', 'i8 i16 i32 i64 u8 u16 u32 u64 usize isize f32 f64 bool void never str '
      \ . 'alias block namespace', s:unless_declared)
call s:Words('doirBuiltin', 'align_of assert cast distinct execute import member panic size_of '
      \ . 'type_of', '\ze(')
call s:Words('doirConditional', 'else if match', s:unless_declared)
call s:Words('doirRepeat', 'for in while', s:unless_declared)
call s:Words('doirStatement', 'break continue defer return yield', s:unless_declared)
call s:Words('doirStructure', 'enum language type union', s:unless_declared)
call s:Words('doirModifier', 'comptime const deduced export flatten inline tail var',
      \ s:unless_declared)
call s:Words('doirConstant', 'false null true', s:unless_declared)
delfunction s:Words

syntax match doirOperator /[-+*/%&|^~!<>=?]\|:=/
syntax match doirDot /\./ nextgroup=doirMember,doirMemberCall,doirMemberType
syntax match doirMember /\K\k*/ contained
syntax match doirMemberCall /\K\k*\ze(/ contained
syntax match doirMemberType /\u\k*/ contained
syntax match doirOperator /\.\.[.=]\=\|\.\*/
syntax match doirAttribute /@\K\k*\%(\.\K\k*\)*/

" Letters that touch a number belong to it, so what no later pattern takes is malformed.
syntax match doirError /\<\d\k*/
syntax match doirNumber /\<\d[0-9_]*\%(\.\d[0-9_]*\)\=\%([eE][-+]\=[0-9_]\+\)\=\>/
syntax match doirNumber /\<0\%([xX][0-9a-fA-F_]\+\|[oO][0-7_]\+\|[bB][01_]\+\)\>/

syntax match doirBadEscape /\\./ contained
syntax match doirEscape /\\\%([nrt0\\"']\|x\x\x\|u{\x\+}\)/ contained
syntax region doirString start=/"/ skip=/\\./ end=/"\|$/ contains=doirEscape,doirBadEscape
syntax match doirCharacter /'\%([^'\\]\|\\.\)*'/ contains=doirEscape,doirBadEscape

" A `%` that touches an operand on its left is the remainder.
syntax match doirRegister /\%(\k\|[])}?"']\|\.\*\)\@4<!%\%(\k\+\|"\%([^"\\]\|\\.\)*"\)/
syntax match doirPosition
      \ /\S\@1<!<\%(\%("\%([^"\\]\|\\.\)*"\|[^<>"= \t][^<>" \t]*\)\=:\)\=\d\+\%(-\d\+\)\=:\d\+\%(-\d\+\)\=>/

syntax keyword doirTodo TODO FIXME SAFETY contained
syntax match doirComment "//.*" contains=doirTodo,@Spell
syntax match doirDocumentation "////\@!.*" contains=doirTodo,@Spell
syntax region doirComment start="/\*" end="\*/" contains=doirTodo,@Spell

" In a `language` block, braces nest except in C's strings, characters and comments.
syntax match doirLanguage /\<language\ze\s*"/ nextgroup=doirLanguageName skipwhite
syntax match doirLanguageName /"\%([^"\\]\|\\.\)*"/ contained nextgroup=doirForeign,doirVerbatim
      \ skipwhite
syntax region doirForeign start=/{/ end=/}/ contained contains=doirForeign,doirForeignText,doirComment
syntax match doirForeignText /"\%([^"\\]\|\\.\)*"\|'\%([^'\\]\|\\.\)*'/ contained
syntax region doirVerbatim start=/{{{/ end=/}}}\+/ contained

" Only the start of a file is sure to lie outside every `language` block.
syntax sync fromstart

highlight default link doirAttribute PreProc
highlight default link doirBadEscape Error
highlight default link doirBuiltin Keyword
highlight default link doirCall Function
highlight default link doirCharacter Character
highlight default link doirComment Comment
highlight default link doirConditional Conditional
highlight default link doirConstant Constant
highlight default link doirDocumentation SpecialComment
highlight default link doirError Error
highlight default link doirEscape SpecialChar
highlight default link doirForeignText String
highlight default link doirFunction Function
highlight default link doirLanguage Structure
highlight default link doirLanguageName String
highlight default link doirMemberCall Function
highlight default link doirMemberType Type
highlight default link doirModifier StorageClass
highlight default link doirNumber Number
highlight default link doirOperator Operator
highlight default link doirPosition Comment
highlight default link doirRegister Identifier
highlight default link doirRepeat Repeat
highlight default link doirStatement Statement
highlight default link doirString String
highlight default link doirStructure Structure
highlight default link doirTodo Todo
highlight default link doirType Type

let &cpoptions = s:options
unlet s:options s:unless_declared
let b:current_syntax = 'doir'

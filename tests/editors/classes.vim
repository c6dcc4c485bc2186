" Writes to `classes`, for each line of the open file, a letter for the group of each character.
let s:letters = {
      \ 'SpecialComment': 'd', 'Comment': 'c', 'SpecialChar': 'e', 'Number': 'n', 'Constant': 'l',
      \ 'Function': 'f', 'Type': 't', 'PreProc': 'a', 'Error': '!', 'Operator': 'o', 'String': 's',
      \ 'Character': 's', 'Keyword': 'b', 'Identifier': 'r', 'Conditional': 'k', 'Repeat': 'k',
      \ 'Statement': 'k', 'Structure': 'k', 'StorageClass': 'k', '': '.'}

function! s:Letter(line, column) abort
  let group = synIDattr(synID(a:line, a:column, 1), 'name')
  return s:letters[empty(group) ? '' : get(hlget(group)[0], 'linksto', '')]
endfunction

let s:rows = []
for s:line in range(1, line('$'))
  let s:text = getline(s:line)
  call add(s:rows, join(map(split(s:text, '\zs'),
        \ {i, character -> character == ' ' ? ' ' : s:Letter(s:line, byteidx(s:text, i) + 1)}), ''))
endfor
call writefile(s:rows, 'classes')

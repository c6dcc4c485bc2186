" The comments and indentation of DOIR, as `doir fmt` writes them.
if exists('b:did_ftplugin')
  finish
endif
let b:did_ftplugin = 1

setlocal comments=s1:/*,mb:*,ex:*/,:///,:// commentstring=//\ %s
setlocal expandtab shiftwidth=4 softtabstop=4 suffixesadd=.doir

let b:undo_ftplugin =
      \ 'setlocal comments< commentstring< expandtab< shiftwidth< softtabstop< suffixesadd<'

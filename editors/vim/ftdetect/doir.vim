autocmd BufNewFile,BufRead *.doir setfiletype doir

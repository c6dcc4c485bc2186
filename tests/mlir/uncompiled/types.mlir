"func.func"() <{function_type = (i128) -> (), sym_name = "wide"}> ({}) : () -> () // error: `i128`
"func.func"() <{function_type = (f16) -> (), sym_name = "half"}> ({}) : () -> () // error: `f16`
"func.func"() <{function_type = () -> vector<2xi8>, sym_name = "v"}> ({}) : () -> () // error: `vector<2xi8>`
"func.func"() <{function_type = (memref<2xi8, 1>) -> (), sym_name = "s"}> ({}) : () -> () // error: memory space
"func.func"() <{function_type = (memref<2xi8, affine_map<(i) -> (i * 2)>>) -> (), sym_name = "a"}> ({}) : () -> () // error: `strided`
"func.func"() <{function_type = () -> (i8, i8), sym_name = "pair"}> ({}) : () -> () // error: several results
"func.func"() <{function_type = (f32) -> (), sym_name = "printI64"}> ({}) : () -> () // error: `(i64) -> ()`
"func.func"() <{function_type = i32, sym_name = "number"}> ({}) : () -> () // error: a function type
"memref.global"() <{sym_name = "g", type = memref<?xi8>}> : () -> () // error: static memref
"memref.global"() <{sym_name = "h", type = memref<9000000000xi8>}> : () -> () // error: too large
"memref.global"() <{initial_value = dense<1> : tensor<3xi8>, sym_name = "i", type = memref<2xi8>}> : () -> () // error: wrong shape
"memref.global"() <{alignment = 3, sym_name = "j", type = memref<2xi8>}> : () -> () // error: power of two
"llvm.func"() <{sym_name = "k"}> ({}) : () -> () // error: `llvm.func` is not supported
"func.func"() <{function_type = (i32) -> (), sym_name = "main"}> ({ // error: takes no arguments
^entry(%a: i32):
  "func.return"() : () -> ()
}) : () -> ()

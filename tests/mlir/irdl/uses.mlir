// Uses of the dialect in `geometry.mlir`.
%a = "test.make"() : () -> !geometry.point<f32, f32>
%b = "geometry.length"(%a) : (!geometry.point<f32, f32>) -> f32
// -----
!f = f64
%a = "test.make"() : () -> !geometry.point<!f,f64>
%b = "geometry.length"(%a) : (!geometry.point<f64, f64>) -> f64
// -----
%a = "test.make"() : () -> !geometry.point<f32, f32>
%b = "geometry.length"(%a) : (!geometry.point<f32, f32>) -> f64  // error: result 0 of `geometry.length` is `f64`, but must be `f32`
// -----
%a = "test.make"() : () -> f32
%b = "geometry.length"(%a) : (f32) -> f32  // error: operand 0 of `geometry.length` is `f32`
// -----
%b = "geometry.length"() : () -> f32  // error: needs 1 operand, not 0
// -----
%a = "test.make"() : () -> !geometry.point<f32, f64>  // error: parameter 1 of
// -----
%a = "test.make"() : () -> tuple<!geometry.point<i8, i8>>  // error: must be one of (`f32`, `f64`)
// -----
%a = "test.make"() : () -> !geometry.point<f32>  // error: needs 2 parameters
// -----
%a = "test.make"() : () -> !geometry.line  // error: `geometry` has no `!geometry.line`
// -----
"geometry.turn"() : () -> ()  // error: has no operation
// -----
"test.use"() {a = [#geometry.label<1>]} : () -> ()  // error: must be a `#builtin.string`
// -----
%a = "test.make"() : () -> i8
%i = "test.make"() : () -> index
%r = "geometry.path"(%a, %a, %i) {label = #geometry.label<"a">, operand_segment_sizes = array<i32: 2, 1>, extra} : (i8, i8, index) -> index
// -----
"geometry.path"() {label = #geometry.label<"a">, operand_segment_sizes = array<i32: 0, 0>} : () -> ()
// -----
"geometry.path"() {label = #geometry.label<"a">} : () -> ()  // error: needs `operand_segment_sizes`
// -----
"geometry.path"() {operand_segment_sizes = array<i32: 0, 0>} : () -> ()  // error: needs the attribute `label`
// -----
"geometry.path"() {label = "a", operand_segment_sizes = array<i32: 0, 0>} : () -> ()  // error: the attribute `label`
// -----
%a = "test.make"() : () -> i8
%i = "test.make"() : () -> index
"geometry.path"(%i, %i) {label = #geometry.label<"a">, operand_segment_sizes = array<i32: 0, 2>} : (index, index) -> ()  // error: cannot have 2 operands
// -----
%a = "test.make"() : () -> i8
%i = "test.make"() : () -> index
"geometry.path"(%a) {label = #geometry.label<"a">, operand_segment_sizes = array<i32: 2, 0>} : (i8) -> ()  // error: needs 2 operands, not 1
// -----
%r:2 = "geometry.path"() {label = #geometry.label<"a">, operand_segment_sizes = array<i32: 0, 0>} : () -> (index, index)  // error: too many results
// -----
"geometry.each"() ({}, { ^entry(%i: index): "test.end"() : () -> () }) : () -> ()
// -----
"geometry.each"() ({}) : () -> ()  // error: needs 2 regions, not 1
// -----
"geometry.each"() ({}, { ^entry(%i: i8): "test.end"() : () -> () }) : () -> ()  // error: block argument 0
// -----
"geometry.each"() ({}, { ^entry(%i: index): "test.end"() : () -> () ^next: "test.end"() : () -> () }) : () -> ()  // error: needs 1 block, not 2

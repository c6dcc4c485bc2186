// Every builtin attribute, type and location, on operations that nobody has registered.
#map = affine_map<(i, j)[n] -> (i * 4 + j floordiv 2 - n, -(i mod 3), (j + 1) ceildiv n * 2)>
#set = affine_set<(i)[n] : (i >= 0, n - i - 1 >= 0, i * 2 == n, i <= 100)>
#zero = 0 : i64
#type = tuple<i8, i8>
#here = loc("a.c":1:2)
!row = tensor<4x?xf32>
!signature = (i32) -> i32
#wrapped = #other.box<#map, !row, "a > b", (x) -> [y], {z}>
"test.types"() {
  integers = [i0, i1, si7, ui128, i16777215, index, none],
  floats = [f16, bf16, tf32, f32, f64, f80, f128, f8E5M2, f8E4M3FN, f8E5M2FNUZ, f8E4M3B11FNUZ],
  functions = [() -> (), (i1) -> ((i2) -> i3), (() -> i1, f32) -> (i1, i2)],
  nests = [tuple<>, tuple<i1, tuple<f32>>, complex<f64>, complex<i8>],
  vectors = [vector<f32>, vector<2x[4]x8xi1>, vector<[1]xindex>],
  tensors = [tensor<i1>, tensor<*xf32>, tensor<0x4xf32>, tensor<2 x ? x vector<2xi8>, "code">, !row],
  memrefs = [memref<f32>, memref<*xi8, 3>, memref<4x4xf32, #map, 1 : i32>, memref<?xf32, "shared">,
             memref<2x?xi8, strided<[?, -1], offset: ?>>, memref<2xi8, strided<[1], offset: 0>>,
             memref<4xmemref<2xf32>, affine_map<(d) -> (d)>, 0>, memref<1xi1, #gpu.address_space<private>>],
  others = [!other.plain, !other.list<i32, [1, 2]>, !other<"quoted \" >">]
} : () -> ()
"test.numbers"() {
  a = [0, -1, 0x7f : i8, 255 : i8, -128 : i8, 255 : ui8, -5 : si4, 1 : i1, true, false, 1 : ui1],
  b = [-9223372036854775808, 18446744073709551615 : ui64, 9223372036854775807 : index, 0 : i0],
  c = [340282366920938463463374607431768211455 : ui128, -10000000000000000000000000000000000000001 : i200],
  d = [1., -0.0, 1.0e100, 4.9e-324, 0.1 : f32, 7.038531e-26 : f32, 3.4028235e38 : f32, 1.0e39 : f32],
  e = [0x7FC00001 : f32, 0xFFF0000000000000 : f64, 0x7E01 : f16, 0x7F81 : bf16, 0x7F800001 : f32],
  f = [65504.0 : f16, 6.0e-8 : f16, 0.3 : bf16, 1.1 : f80, 0x3FFF0000000000000000000000000001 : f128],
  g = [#type, -1.5 : f8E5M2, 0x7F : f8E4M3FN, 2.5 : tf32, #zero]
} : () -> ()
"test.others"() {
  strings = ["", "a\n\t\"\\\00\FF", "é", "typed" : i32],
  symbols = [@f, @"two words", @a::@"b c"::@d],
  "odd key" = {}, flag, nested = {z = unit, a = {b = []}},
  maps = [#map, #set, affine_map<() -> ()>, affine_set<(d) : ()>, strided<[]>],
  unique = [distinct[0]<>, distinct[7]<42 : i32>, distinct[0]<>],
  dialect = [#wrapped, #other.flag, #other<plain text>, #other.typed<1> : i8],
  place = loc("x")
} : () -> ()
"test.elements"() {
  arrays = [array<i1: true, false>, array<i8>, array<i64: 1, -2>, array<f32: 1.5, 0x7F800000>],
  dense = [dense<1> : tensor<2x2xi32>, dense<[[1, 2], [3, -4]]> : vector<2x2xi8>,
           dense<[true, false]> : tensor<2xi1>, dense<> : tensor<0xf32>, dense<[[], []]> : tensor<2x0xi8>,
           dense<[(1.0, -2.0), (0.0, 3.5)]> : tensor<2xcomplex<f32>>, dense<(1, 2)> : tensor<3xcomplex<i8>>,
           dense<["a", "b\22"]> : tensor<2x!other.string>, dense<"one"> : tensor<2x!other.string>,
           dense<"0x0100000002000000"> : tensor<2xi32>, dense<"0x0000803F"> : tensor<9xf32>,
           dense<"0x0501"> : tensor<9xi1>, dense<2.0> : vector<[4]xf64>, dense<[7]> : tensor<1xindex>],
  sparse = [sparse<[[0, 1], [2, 3]], [1.5, 2.5]> : tensor<3x4xf32>, sparse<> : tensor<2xi8>,
            sparse<[[1, 1]], 5> : tensor<2x2xi8>, sparse<0, 3> : tensor<2x2xi8>,
            sparse<[0, 1], [4, 4]> : tensor<2xi8>],
  resource = dense_resource<blob> : tensor<2xi32>
} : () -> ()
%pair:2, %last = "test.results"(%later) <{size = 3 : i32}> : (i32) -> (i1, !row, f32) loc(#below)
%later = "test.use"(%pair#1, %last, %pair) : (tensor<4x?xf32>, f32, i1) -> i32 loc(#here)
"test.aliased"(%later) <[1, 2]> : !signature loc(callsite("f"("b.c":3:4) at fused<"why">[#here, "g"]))
"test.regions"() ({}, {
^empty:
}, {
^entry(%x: i32 loc("x.c":5:6), %y: f32 loc(#below)):
  "test.branch"(%x)[^second, ^second] : (i32) -> () loc(unknown)
^first:
  "test.return"(%z) : (i32) -> ()
^second:
  %z = "test.inner"() ({ "test.yield"(%y, %later) : (f32, i32) -> () }) : () -> i32
  "test.branch"()[^first] : () -> ()
}) {after = "regions"} : () -> ()
#below = loc(fused["a.c":7:8, "a.c":9:10])

{-#
  dialect_resources: { builtin: { blob: "0x040000000100000002000000" } },
  external_resources: { tool: { wanted: true, note: "text" } }
#-}

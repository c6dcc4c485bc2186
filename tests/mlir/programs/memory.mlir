// Memory: globals, allocations, and views of them. Over 100 elements are written as bytes.
memref.global "private" constant @matrix : memref<2x3xf32> = dense<[[1.0, 2.5, -3.0], [4.0, 5.0, 6.0]]>
memref.global "private" @counter : memref<i17> = dense<-5> {alignment = 256}
memref.global "private" @sevens : memref<4xindex> = dense<7>
memref.global "private" @blank : memref<4xi8> = uninitialized
memref.global "private" constant @numbers : memref<104xi16> = dense<[
  -500, -499, -496, -491, -484, -475, -464, -451, -436, -419, -400, -379, -356, -331, -304,
  -275, -244, -211, -176, -139, -100, -59, -16, 29, 76, 125, 176, 229, 284, 341, 400, 461, -476,
  -411, -344, -275, -204, -131, -56, 21, 100, 181, 264, 349, 436, -475, -384, -291, -196, -99,
  0, 101, 204, 309, 416, -475, -364, -251, -136, -19, 100, 221, 344, 469, -404, -275, -144, -11,
  124, 261, 400, -459, -316, -171, -24, 125, 276, 429, -416, -259, -100, 61, 224, 389, -444,
  -275, -104, 69, 244, 421, -400, -219, -36, 149, 336, -475, -284, -91, 104, 301, -500, -299,
  -96, 109]>
memref.global "private" constant @flags : memref<104xi1> = dense<[
  true, false, false, true, false, false, true, false, false, true, false, false, true, false,
  false, true, false, false, true, false, false, true, false, false, true, false, false, true,
  false, false, true, false, false, true, false, false, true, false, false, true, false, false,
  true, false, false, true, false, false, true, false, false, true, false, false, true, false,
  false, true, false, false, true, false, false, true, false, false, true, false, false, true,
  false, false, true, false, false, true, false, false, true, false, false, true, false, false,
  true, false, false, true, false, false, true, false, false, true, false, false, true, false,
  false, true, false, false, true, false]>
func.func private @printMemrefF32(memref<*xf32>)
func.func private @printMemrefI32(memref<*xi32>)
func.func private @strcmp(memref<2xi8>) -> i32

func.func @show(%ranked: memref<?x?xf32, strided<[?, ?], offset: ?>>) {
  %any = memref.cast %ranked : memref<?x?xf32, strided<[?, ?], offset: ?>> to memref<*xf32>
  call @printMemrefF32(%any) : (memref<*xf32>) -> ()
  return
}

func.func @count_up(%n: index) -> memref<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %made = memref.alloc(%n) : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %value = arith.index_cast %i : index to i32
    memref.store %value, %made[%i] : memref<?xi32>
  }
  return %made : memref<?xi32>
}

func.func @globals() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c17 = arith.constant 17 : index
  %c104 = arith.constant 104 : index
  %counter = memref.get_global @counter : memref<i17>
  %old = memref.load %counter[] : memref<i17>
  %new = arith.muli %old, %old : i17
  memref.store %new, %counter[] : memref<i17>
  vector.print %old : i17
  %sevens = memref.get_global @sevens : memref<4xindex>
  %seven = memref.load %sevens[%c3] : memref<4xindex>
  %blank = memref.get_global @blank : memref<4xi8>
  %byte = arith.index_cast %seven : index to i8
  memref.store %byte, %blank[%c3] : memref<4xi8>
  %back = memref.load %blank[%c3] : memref<4xi8>
  vector.print %back : i8
  %numbers = memref.get_global @numbers : memref<104xi16>
  %flags = memref.get_global @flags : memref<104xi1>
  scf.for %i = %c0 to %c104 step %c17 {
    %number = memref.load %numbers[%i] : memref<104xi16>
    %flag = memref.load %flags[%i] : memref<104xi1>
    vector.print %number : i16 punctuation <comma>
    vector.print %flag : i1
  }
  return
}

func.func @views() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %matrix = memref.get_global @matrix : memref<2x3xf32>
  %own = memref.alloca() : memref<2x3xf32>
  memref.copy %matrix, %own : memref<2x3xf32> to memref<2x3xf32>
  %first = memref.subview %matrix[0, 0][2, 1][1, 1] : memref<2x3xf32> to memref<2xf32, strided<[3]>>
  %second = memref.subview %own[0, %c1][2, 1][1, 1]
    : memref<2x3xf32> to memref<2xf32, strided<[3], offset: ?>>
  memref.copy %first, %second : memref<2xf32, strided<[3]>> to memref<2xf32, strided<[3], offset: ?>>
  %turned = memref.reinterpret_cast %own to offset: [1], sizes: [2, 2], strides: [%c1, 3]
    : memref<2x3xf32> to memref<2x2xf32, strided<[?, 3], offset: 1>>
  %any = memref.cast %turned
    : memref<2x2xf32, strided<[?, 3], offset: 1>> to memref<?x?xf32, strided<[?, ?], offset: ?>>
  call @show(%any) : (memref<?x?xf32, strided<[?, ?], offset: ?>>) -> ()
  %flipped = memref.transpose %own (i, j) -> (j, i)
    : memref<2x3xf32> to memref<3x2xf32, strided<[1, 3]>>
  %other = memref.cast %flipped : memref<3x2xf32, strided<[1, 3]>> to memref<*xf32>
  call @printMemrefF32(%other) : (memref<*xf32>) -> ()
  %parts:6 = memref.extract_strided_metadata %any
    : memref<?x?xf32, strided<[?, ?], offset: ?>> -> memref<f32>, index, index, index, index, index
  %start = memref.load %parts#0[] : memref<f32>
  vector.print %start : f32 punctuation <comma>
  vector.print %parts#1 : index punctuation <comma>
  vector.print %parts#5 : index
  %flat = memref.collapse_shape %own [[0, 1]] : memref<2x3xf32> into memref<6xf32>
  %tall = memref.expand_shape %flat [[0, 1]] output_shape [3, 2] : memref<6xf32> into memref<3x2xf32>
  %hidden = memref.cast %tall : memref<3x2xf32> to memref<*xf32>
  call @printMemrefF32(%hidden) : (memref<*xf32>) -> ()
  %rank = memref.rank %hidden : memref<*xf32>
  %width = memref.dim %hidden, %c1 : memref<*xf32>
  vector.print %rank : index
  vector.print %width : index
  %found = memref.cast %hidden : memref<*xf32> to memref<?x2xf32>
  %element = memref.load %found[%c1, %c0] : memref<?x2xf32>
  vector.print %element : f32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c12 = arith.constant 12 : index
  %c128 = arith.constant 128 : index
  call @globals() : () -> ()
  call @globals() : () -> ()
  call @views() : () -> ()
  %line = call @count_up(%c12) : (index) -> memref<?xi32>
  %shape = memref.alloca() : memref<3xindex>
  memref.store %c2, %shape[%c0] : memref<3xindex>
  memref.store %c3, %shape[%c1] : memref<3xindex>
  memref.store %c2, %shape[%c2] : memref<3xindex>
  %cube = memref.reshape %line(%shape) : (memref<?xi32>, memref<3xindex>) -> memref<?x?x?xi32>
  %any = memref.cast %cube : memref<?x?x?xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  memref.dealloc %line : memref<?xi32>
  // Each turn has memory of its own.
  %first = memref.alloca() : memref<index>
  memref.store %c12, %first[] : memref<index>
  %last = scf.for %i = %c0 to %c3 step %c1 iter_args(%before = %first) -> memref<index> {
    %cell = memref.alloca() {alignment = 128} : memref<index>
    memref.store %i, %cell[] : memref<index>
    %earlier = memref.load %before[] : memref<index>
    %address = memref.extract_aligned_pointer_as_index %cell : memref<index> -> index
    %off = arith.remui %address, %c128 : index
    vector.print %earlier : index punctuation <comma>
    vector.print %off : index
    scf.yield %cell : memref<index>
  }
  %many = arith.constant 100000 : index
  scf.for %i = %c0 to %many step %c1 {
    memref.alloca_scope {
      %room = memref.alloca() : memref<1000xindex>
      memref.store %i, %room[%c3] : memref<1000xindex>
    }
  }
  // C gets the descriptor, whose first two words are both the address.
  %text = memref.alloc() : memref<2xi8>
  %zero = arith.constant 0 : i8
  memref.store %zero, %text[%c0] : memref<2xi8>
  %order = call @strcmp(%text) : (memref<2xi8>) -> i32
  vector.print %order : i32
  return
}

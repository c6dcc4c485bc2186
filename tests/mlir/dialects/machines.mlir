// llvm with debug information, gpu, spirv, omp, async, emitc, pdl and dlti.
#file = #llvm.di_file<"a.c" in "/src">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, isOptimized = false, emissionKind = Full>
#scope = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, scope = #file, name = "first", file = #file, subprogramFlags = Definition>
!node = !llvm.struct<"node", (i32, ptr, array<4 x f32>)>
module attributes {gpu.container_module, dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32 : i32>>} {
  llvm.mlir.global internal constant @text("hi\0A\00") {addr_space = 0 : i32}
  llvm.func @printf(!llvm.ptr, ...) -> i32
  llvm.func @first(%p: !llvm.ptr {llvm.noalias}) -> i32 {
    %field = llvm.getelementptr inbounds %p[0, 2, 1] : (!llvm.ptr) -> !llvm.ptr, !node
    %n = llvm.load volatile %field {alignment = 4 : i64} : !llvm.ptr -> i32
    %r = llvm.call @printf(%p, %n) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
    omp.parallel num_threads(%n : i32) {
      omp.barrier
      omp.terminator
    }
    llvm.return %r : i32
  } loc(fused<#scope>["a.c":1:1])
  gpu.module @kernels {
    gpu.func @fill(%m: memref<4xindex, #gpu.address_space<global>>) kernel {
      %i = gpu.thread_id x
      memref.store %i, %m[%i] : memref<4xindex, #gpu.address_space<global>>
      gpu.return
    }
  }
  func.func @launch(%m: memref<4xindex, #gpu.address_space<global>>, %n: index) {
    gpu.launch_func @kernels::@fill blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%m : memref<4xindex, #gpu.address_space<global>>)
    %token, %later = async.execute -> !async.value<i32> {
      %c = emitc.call_opaque "rand"() {template_args = [#emitc.opaque<"a<b">]} : () -> i32
      async.yield %c : i32
    }
    return
  }
  spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
    spirv.GlobalVariable @buffer bind(0, 1) : !spirv.ptr<!spirv.struct<(!spirv.array<4 x f32, stride=4> [0])>, StorageBuffer>
  }
  pdl.pattern @drop : benefit(2) {
    %root = pdl.operation "other.useless"
    pdl.rewrite %root { pdl.erase %root }
  }
}

// An error that `mlir-opt` overlooks, since its count of the elements wraps.
"a.b"() {a = dense<"0x"> : vector<4294967296x4294967296xi8>} : () -> ()  // error: wrong number of bytes

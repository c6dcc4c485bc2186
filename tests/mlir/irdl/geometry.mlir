// A dialect with every kind of constraint. `uses.mlir` has good and bad uses of it.
irdl.dialect @geometry {
  irdl.type @point {
    %single = irdl.is f32
    %double = irdl.is f64
    %either = irdl.any_of(%single, %double)
    irdl.parameters(%either, %either)
  }
  irdl.attribute @label {
    %text = irdl.base "#builtin.string"
    irdl.parameters(%text)
  }
  irdl.operation @length {
    %scalar = irdl.any
    %point = irdl.parametric @geometry::@point<%scalar, %scalar>
    %base = irdl.base @geometry::@point
    %both = irdl.all_of(%base, %point)
    irdl.operands(%both)
    irdl.results(%scalar)
  }
  irdl.operation @path {
    %integer = irdl.base "!builtin.integer"
    %index = irdl.is index
    %label = irdl.base @geometry::@label
    irdl.operands(variadic %integer, optional %index)
    irdl.results(optional %index)
    irdl.attributes {"label" = %label}
  }
  irdl.operation @each {
    %index = irdl.is index
    %free = irdl.region
    %fixed = irdl.region(%index) with size 1
    irdl.regions(%free, %fixed)
  }
}

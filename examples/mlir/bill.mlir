!euros = !money.amount<"EUR">
"func.func"() <{sym_name = "bill", function_type = (!euros) -> ()}> ({
^entry(%tip: !euros):
  %soup = "money.constant"() {value = 650} : () -> !euros
  %bread = "money.constant"() {value = 200} : () -> !euros
  %meal = "money.add"(%soup, %bread) : (!euros, !euros) -> !euros
  %mine = "money.add"(%meal, %tip) : (!euros, !euros) -> !euros
  %yours = "money.add"(%tip, %meal) : (!euros, !euros) -> !euros
  %unused = "money.cents"(%mine) : (!euros) -> i64
  "money.pay"(%mine, %yours) : (!euros, !euros) -> ()
  "func.return"() : () -> ()
}) : () -> ()

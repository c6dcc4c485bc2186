//! When a numbered register is folded into its user, and when it must stay.

use crate::{Parsed, agree};

#[track_caller]
fn stays(texts: &[&str]) {
    for text in texts {
        let dump = Parsed::new(text).dump();
        assert!(dump.contains("(%1: "), "{text:?} gave {dump}");
    }
}

#[test]
fn registers_fold_in_operand_order() {
    agree(&[
        ("%1 := 5; x : u8 = %1", "x : u8 = 5"),
        ("{ %1 : _ = 1; %2 := g(%1); %3 := h(); f(%2, n = %3) }", "{ f(g(1), n = h()) }"),
        ("%1 := a[i]; %2 := %1.x; %3 := g(); language.store(%2, %3.y)", "a[i].x = g().y"),
        ("%1 := f(); %1.g(a)", "f().g(a)"),
        ("%1 := f(); io.print(a, %1)", "io.print(a, f())"),
        ("var v := 0; %1 := f(); v += %1", "var v := 0; v += f()"),
        ("var v := 0; %1 := v; %2 := f(); g(%1, %2)", "var v := 0; g(v, f())"),
        ("%1 := 1; f(g(), %1)", "f(g(), 1)"),
    ]);
}

#[test]
fn only_a_plain_register_with_one_use_folds() {
    stays(&[
        "%1 : u8 = 5; f(%1)",
        "var %1 := 5; f(%1)",
        "export %1 := 5; f(%1)",
        "@a %1 := 5; f(%1)",
        "%1 := 5",
        "%1 := 5; f(%1, %1)",
        "%1 := 5; f(%1); g : () = { %\"%1\" }",
        "%1 := 5; g(); f(%1)",
        "type { %1 := 5; x := %1 }",
    ]);
}

#[test]
fn folding_never_changes_when_a_value_is_evaluated() {
    stays(&[
        "%1 := f(); %2 := g(); h(%2, %1)",
        "%1 := f(); h(g(), %1)",
        "var v := 0; %1 := f(); h(v, %1)",
        "var v := 0; %1 := v; h(f(), %1)",
        "%1 := f(); p.x = %1",
        "%1 := f(); { g() } + %1",
        "%1 := f(); while %1 {}",
        "%1 := f(); a && %1",
        "%1 := f(); comptime %1",
        "%1 := f(); x : alias = %1",
    ]);
}

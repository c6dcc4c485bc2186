//! Sets `cfg(jit)` if the feature is asked for and the target can have it.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(jit)");
    let is_x86_64 = std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|it| it == "x86_64");
    if cfg!(feature = "jit") && is_x86_64 {
        println!("cargo::rustc-cfg=jit");
    }
}

//! The crate's public API and its instructions, against what has been promised of them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use mizu::Opcode;
use syn::spanned::Spanned;
use syn::{Attribute, FnArg, ImplItem, Item, ReturnType, UseTree, Visibility};

use crate::promises;

#[test]
fn the_api_keeps_its_promises() {
    let mut lines = public_items();
    // A macro declares these, so the source does not show them.
    lines.extend(Opcode::ALL.iter().map(|opcode| format!("Opcode | {opcode:?}")));
    keep_promises("mizu_crate.txt", lines);
}

/// A `.mizu` file names its instructions, and holds the fields that their operands use.
#[test]
fn the_instructions_keep_their_promises() {
    let line = |it: &Opcode| format!("{} {:?}", it.name(), it.shape().operands());
    keep_promises("mizu_instructions.txt", Opcode::ALL.iter().map(line).collect());
}

#[test]
fn what_threads_could_share_they_still_can() {
    fn is_shared<T: Send + Sync>() {}
    is_shared::<(mizu::Machine, mizu::Program, mizu::Executable, mizu::Options)>();
    is_shared::<(mizu::Error, mizu::Fault)>();
}

fn keep_promises(list: &str, lines: Vec<String>) {
    promises::check(list, &(lines.join("\n") + "\n")).unwrap_or_else(|why| panic!("{why}"));
}

fn source_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// The items of a file, or of all the files under a folder.
fn items_in(path: &Path) -> Vec<Item> {
    if !path.is_dir() {
        let text = std::fs::read_to_string(path.with_extension("rs")).unwrap();
        return syn::parse_file(&text).unwrap().items;
    }
    paths_in(path).iter().flat_map(|path| items_in(path)).collect()
}

fn paths_in(folder: &Path) -> BTreeSet<PathBuf> {
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn public_items() -> Vec<String> {
    // By name: the lines of each item that the root exports, and then those of its `impl`s.
    let mut exported = BTreeMap::<String, Vec<String>>::new();
    for item in items_in(&source_folder().join("lib")) {
        match item {
            Item::Mod(module) if is_public(&module.vis, &module.attrs) => {
                let items = items_in(&source_folder().join(module.ident.to_string()));
                let lines = items.iter().filter_map(describe).flat_map(|(_, lines)| lines);
                exported.insert(module.ident.to_string(), lines.collect());
            }
            Item::Use(used) if is_public(&used.vis, &used.attrs) => {
                let UseTree::Path(path) = &used.tree else { panic!("a `pub use` has no module") };
                let items = items_in(&source_folder().join(path.ident.to_string()));
                for name in names_in(&path.tree) {
                    let named = items.iter().filter_map(describe).filter(|(own, _)| *own == name);
                    exported.insert(name.clone(), named.flat_map(|(_, lines)| lines).collect());
                }
            }
            _ => {}
        }
    }
    // The JIT has a `Frame` and a `Place` of its own, and adds nothing to a public type.
    let modules = paths_in(&source_folder()).into_iter().filter(|path| !path.ends_with("jit"));
    for item in modules.flat_map(|path| items_in(&path)) {
        let Item::Impl(block) = item else { continue };
        if let Some(lines) = exported.get_mut(&text_of(&block.self_ty)) {
            lines.extend(describe_impl(&block));
        }
    }
    let qualify = |(name, lines): (String, Vec<String>)| {
        lines.into_iter().map(move |line| format!("{name} | {line}"))
    };
    exported.into_iter().flat_map(qualify).collect()
}

fn names_in(tree: &UseTree) -> Vec<String> {
    match tree {
        UseTree::Name(name) => vec![name.ident.to_string()],
        UseTree::Group(group) => group.items.iter().flat_map(names_in).collect(),
        _ => panic!("`{}` does not list what it exports", text_of(tree)),
    }
}

/// A public item's name, and a line for each thing that a user can rely on.
fn describe(item: &Item) -> Option<(String, Vec<String>)> {
    let (name, lines) = match item {
        Item::Fn(it) if is_public(&it.vis, &it.attrs) => (&it.sig.ident, vec![signature(&it.sig)]),
        Item::Const(it) if is_public(&it.vis, &it.attrs) => {
            (&it.ident, vec![constant(&it.ident, &it.ty, &it.expr)])
        }
        Item::Type(it) if is_public(&it.vis, &it.attrs) => {
            (&it.ident, vec![format!("type{} = {}", text_of(&it.generics), text_of(&it.ty))])
        }
        Item::Struct(it) if is_public(&it.vis, &it.attrs) => {
            let shown = it.fields.iter().filter(|field| is_public(&field.vis, &field.attrs));
            let fields = Vec::from_iter(shown.map(field));
            let is_open = fields.len() < it.fields.len();
            (&it.ident, describe_type("struct", &it.generics, &it.attrs, fields, is_open))
        }
        Item::Enum(it) if is_public(&it.vis, &it.attrs) => {
            let variants = it.variants.iter().map(|variant| {
                let fields = Vec::from_iter(variant.fields.iter().map(field));
                format!("{}({})", variant.ident, fields.join(", ")).replace("()", "")
            });
            (&it.ident, describe_type("enum", &it.generics, &it.attrs, variants.collect(), false))
        }
        _ => return None,
    };
    Some((name.to_string(), lines))
}

/// A type that users can build or match whole has one line, so that gaining a part is a break.
fn describe_type(
    keyword: &str,
    generics: &syn::Generics,
    attributes: &[Attribute],
    parts: Vec<String>,
    is_open: bool,
) -> Vec<String> {
    let head = format!("{keyword}{}", text_of(generics));
    let mut lines = if is_open || attributes.iter().any(|it| it.path().is_ident("non_exhaustive")) {
        [format!("{head} {{ .. }}")].into_iter().chain(parts).collect()
    } else {
        vec![format!("{head} {{ {} }}", parts.join(", "))]
    };
    for list in attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok()) {
        if list.path.is_ident("derive") || list.path.is_ident("repr") {
            let words = list.tokens.to_string().replace(' ', "");
            lines.extend(words.split(',').map(|word| format!("{}({word})", text_of(&list.path))));
        }
    }
    lines
}

fn describe_impl(block: &syn::ItemImpl) -> Vec<String> {
    if let Some((_, name, _)) = &block.trait_ {
        return vec![format!("impl {}", text_of(name))];
    }
    let line = |item: &ImplItem| match item {
        ImplItem::Fn(it) if is_public(&it.vis, &it.attrs) => Some(signature(&it.sig)),
        ImplItem::Const(it) if is_public(&it.vis, &it.attrs) => {
            Some(constant(&it.ident, &it.ty, &it.expr))
        }
        _ => None,
    };
    block.items.iter().filter_map(line).collect()
}

/// Without the parameters' names, which no caller sees.
fn signature(signature: &syn::Signature) -> String {
    let inputs = Vec::from_iter(signature.inputs.iter().map(|input| match input {
        FnArg::Receiver(receiver) => text_of(receiver),
        FnArg::Typed(typed) => text_of(&typed.ty),
    }));
    let output = match &signature.output {
        ReturnType::Default => String::new(),
        ReturnType::Type(_, result) => format!(" -> {}", text_of(result)),
    };
    let constness = if signature.constness.is_some() { "const " } else { "" };
    let safety = if signature.unsafety.is_some() { "unsafe " } else { "" };
    let (name, generics) = (&signature.ident, text_of(&signature.generics));
    format!("{constness}{safety}fn {name}{generics}({}){output}", inputs.join(", "))
}

/// Only a value that is written in numbers is part of the promise.
fn constant(name: &syn::Ident, of_type: &syn::Type, value: &syn::Expr) -> String {
    let value = Some(text_of(value)).filter(|text| !text.contains(char::is_alphabetic));
    format!("const {name}: {} = {}", text_of(of_type), value.as_deref().unwrap_or("_"))
}

fn field(field: &syn::Field) -> String {
    let name = field.ident.as_ref().map(|name| format!("{name}: "));
    name.unwrap_or_default() + &text_of(&field.ty)
}

fn is_public(visibility: &Visibility, attributes: &[Attribute]) -> bool {
    let is_hidden = attributes.iter().any(|attribute| text_of(attribute) == "#[doc(hidden)]");
    matches!(visibility, Visibility::Public(_)) && !is_hidden
}

/// As it is written, on one line.
fn text_of(node: &impl Spanned) -> String {
    let text = node.span().source_text().unwrap_or_default();
    Vec::from_iter(text.split_whitespace()).join(" ")
}

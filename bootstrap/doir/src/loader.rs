//! Finds, reads and parses modules, each once.
//!
//! A module of the library is known by a name that does not depend on where the sources lie, such
//! as `std/io.doir`. The map from names to sources is in the program store, so an image carries
//! it, and an ordinary run reads no library file.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::fs;
use std::io::{self, ErrorKind, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use doir_ecs::{Index, Store};
use doir_syntax::{Layer, Source};

use crate::diagnostics::{Diagnostics, Severity};
use crate::generated;

/// Each prefix of a library name, and the folder of the root that it stands for.
const LIBRARY_FOLDERS: [(&str, &str); 3] =
    [("compiler", "selfhost"), ("backends", "backends"), ("", "stdlib")];
/// The path that stands for standard input.
pub const STANDARD_INPUT: &str = "-";
/// Spans are 32-bit offsets, and the store must also have room for what is made from the text.
const LARGEST_FILE: u64 = 256 << 20;

enum Module {
    /// By its library name.
    Library(PathBuf),
    /// By its path as the user spelled it.
    User(PathBuf),
}

pub struct Loader {
    layer: Layer,
    /// From a library name, or the canonical path of a user's file, to its source.
    modules: Index,
    /// The folder that holds the library's sources, when they are to be read.
    root: Option<PathBuf>,
    /// The sources that were given as text, and so lie in no folder.
    texts: Vec<Source>,
    pub dependencies: RefCell<Vec<PathBuf>>,
}

impl Loader {
    /// `root` must be canonical.
    pub fn new(
        store: &mut Store,
        layer: Layer,
        root: Option<PathBuf>,
    ) -> Result<Loader, doir_ecs::Error> {
        let (texts, dependencies) = Default::default();
        Ok(Loader { layer, modules: store.index("module")?, root, texts, dependencies })
    }

    /// Records that the build has read `path`, unless that is a device or a pipe.
    pub fn depend_on(&self, path: &Path) {
        self.dependencies.borrow_mut().extend(path.is_file().then(|| path.to_owned()));
    }

    /// The module that `importer` calls `path`, or with a null importer the file at `path`. Gives
    /// `None` if there is no such file. A source that cannot be read or parsed has no root, and
    /// its errors are queued.
    pub fn load(
        &self,
        store: &mut Store,
        diagnostics: &mut Diagnostics,
        importer: Source,
        path: &Path,
    ) -> Option<Source> {
        let module = self.resolve(store, importer, path);
        self.fetch(store, diagnostics, module)
    }

    /// The module that any file would import as `path`, such as `std/io`.
    pub fn load_library(
        &self,
        store: &mut Store,
        diagnostics: &mut Diagnostics,
        path: &Path,
    ) -> Option<Source> {
        self.fetch(store, diagnostics, Module::Library(simplify(&with_extension(path))))
    }

    /// A new source of the user's that is shown as `name`.
    pub fn load_text(
        &mut self,
        store: &mut Store,
        diagnostics: &mut Diagnostics,
        name: &[u8],
        text: &[u8],
    ) -> Source {
        let source = self.layer.add_source(store, name, text, false);
        self.texts.push(source);
        self.parse(store, diagnostics, source);
        source
    }

    /// The path that leads to `path` from the folder of `importer`, which may be null.
    pub fn path_beside(&self, store: &Store, importer: Source, path: &Path) -> PathBuf {
        let tree = self.layer.tree(store);
        let host = tree.source(importer).host;
        if importer.is_null() || path.is_absolute() || self.texts.contains(&host) {
            return path.to_owned();
        }
        let importer = Path::new(OsStr::from_bytes(tree.text(tree.source(host).path)));
        simplify(&importer.with_file_name(path))
    }

    fn fetch(
        &self,
        store: &mut Store,
        diagnostics: &mut Diagnostics,
        module: Module,
    ) -> Option<Source> {
        let (key, module) = self.identify(module);
        let key = key.as_os_str().as_bytes();
        if let Some(source) = self.modules.get(store, key) {
            return Some(Source(source));
        }
        let text = match self.read(&module) {
            Err(error) if is_absent(&error) => return None,
            text => text,
        };
        let (name, is_library) = match &module {
            Module::Library(name) => (name.as_os_str(), true),
            Module::User(path) if path == STANDARD_INPUT => (OsStr::new("<stdin>"), false),
            Module::User(path) => (path.as_os_str(), false),
        };
        let bytes = text.as_deref().unwrap_or_default();
        let source = self.layer.add_source(store, name.as_bytes(), bytes, is_library);
        self.modules.insert(store, key, source.0);
        match text {
            Ok(_) => self.parse(store, diagnostics, source),
            Err(error) => diagnostics.error(cannot("read", Path::new(name), &error)),
        }
        Some(source)
    }

    /// The path of every file under `stdlib`, sorted.
    pub fn standard_modules(&self) -> io::Result<Vec<PathBuf>> {
        self.root.as_ref().map_or(Ok(Vec::new()), |root| modules_under(&root.join("stdlib")))
    }

    fn resolve(&self, store: &Store, importer: Source, path: &Path) -> Module {
        if importer.is_null() {
            return Module::User(path.to_owned());
        }
        let path = with_extension(path);
        if let Some(Component::Normal(_)) = path.components().next() {
            return Module::Library(simplify(&path));
        }
        let tree = self.layer.tree(store);
        let file = tree.source(tree.source(importer).host);
        let name = Path::new(OsStr::from_bytes(tree.text(file.path)));
        let in_root = simplify(&path_in_root(name).with_file_name(&path));
        match library_name(&in_root).filter(|_| file.is_library) {
            Some(name) => Module::Library(name),
            None => Module::User(simplify(&self.path_beside(store, importer, &path))),
        }
    }

    /// The key under which a module is kept. A user's path that leads into the root's library
    /// turns into the library's name for it.
    fn identify(&self, module: Module) -> (PathBuf, Module) {
        let path = match &module {
            Module::Library(name) => return (name.clone(), module),
            Module::User(path) if path == STANDARD_INPUT => return (path.clone(), module),
            Module::User(path) => path,
        };
        // A pipe has no canonical path, and an absolute one is never a library name.
        let key = fs::canonicalize(path).or_else(|_| std::path::absolute(path)).unwrap_or_default();
        let in_root = self.root.as_ref().and_then(|root| key.strip_prefix(root).ok());
        match in_root.and_then(library_name) {
            Some(name) => (name.clone(), Module::Library(name)),
            None => (key, module),
        }
    }

    fn read(&self, module: &Module) -> io::Result<Vec<u8>> {
        match module {
            Module::User(path) if path == STANDARD_INPUT => read_limited(io::stdin()),
            Module::User(path) => {
                read_limited(fs::File::open(path)?).inspect(|_| self.depend_on(path))
            }
            Module::Library(name) => match (generated::module_text(name), &self.root) {
                (Some(text), _) => Ok(text.into_bytes()),
                (None, Some(root)) => read_limited(fs::File::open(root.join(path_in_root(name)))?),
                (None, None) => Err(ErrorKind::NotFound.into()),
            },
        }
    }

    fn parse(&self, store: &mut Store, diagnostics: &mut Diagnostics, source: Source) {
        for error in self.layer.parse(store, source).err().unwrap_or_default() {
            diagnostics.report(Severity::Error, error.span, error.message);
            if let Some(help) = error.help {
                diagnostics.add_help(help);
            }
        }
    }
}

/// The path of every DOIR file under `folder`, sorted. Links to folders are not followed.
pub fn modules_under(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let (mut folders, mut files) = (vec![folder.to_owned()], Vec::new());
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if path.is_dir() && !path.is_symlink() {
                folders.push(path);
            } else if path.is_file() && path.extension().is_some_and(|it| it == "doir") {
                files.push(path.strip_prefix(".").unwrap_or(&path).to_owned());
            }
        }
    }
    files.sort();
    Ok(files)
}

/// Says that something could not be done to a file, and why.
pub fn cannot(verb: &str, path: &Path, error: &io::Error) -> String {
    let reason = error.to_string();
    let reason = reason.split(" (os error").next().unwrap_or_default().to_lowercase();
    format!("cannot {verb} `{}`: {reason}", path.display())
}

/// Reads to the end, unless there is none in sight, as with a device.
pub fn read_limited(input: impl Read) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    input.take(LARGEST_FILE + 1).read_to_end(&mut text)?;
    if text.len() as u64 > LARGEST_FILE {
        return Err(io::Error::other(format!("it has more than {LARGEST_FILE} bytes")));
    }
    Ok(text)
}

fn with_extension(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    if path.extension().is_none_or(|extension| extension != "doir") {
        path.as_mut_os_string().push(".doir");
    }
    path
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

fn path_in_root(name: &Path) -> PathBuf {
    let path = LIBRARY_FOLDERS
        .iter()
        .find_map(|(prefix, folder)| Some(Path::new(folder).join(name.strip_prefix(prefix).ok()?)));
    path.unwrap_or_default()
}

fn library_name(path_in_root: &Path) -> Option<PathBuf> {
    LIBRARY_FOLDERS.iter().find_map(|(prefix, folder)| {
        Some(Path::new(prefix).join(path_in_root.strip_prefix(folder).ok()?))
    })
}

/// Removes each `.`, and each `..` that follows a folder's name, without asking the file system.
fn simplify(path: &Path) -> PathBuf {
    let mut simple = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if simple.file_name().is_some() => _ = simple.pop(),
            _ => simple.push(component),
        }
    }
    simple
}

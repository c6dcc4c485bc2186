//! Finds, reads and parses modules, each once.
//!
//! A module of the library is known by a name that does not depend on where the sources lie, such
//! as `std/io.doir`. The map from names to sources is in the program store, so an image carries
//! it, and an ordinary run reads no library file.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, ErrorKind, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use doir_syntax::{Source, Tree};

use crate::diagnostics::Severity;
use crate::session::{ProgramStore, Session};
use crate::{Failure, generated};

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

#[derive(Default)]
pub struct Loader {
    /// The canonical folder that holds the library's sources, when they are to be read.
    pub root: Option<PathBuf>,
    /// The sources that were given as text, and so lie in no folder.
    texts: Vec<Source>,
    pub dependencies: Vec<PathBuf>,
}

impl doir_seed::Modules for Session {
    fn tree(&self) -> Tree<'_> {
        self.program.tree()
    }

    fn load(&mut self, importer: Source, path: &str) -> Option<Source> {
        self.import(importer, Path::new(path))
    }
}

impl Session {
    /// Records that the build has read `path`, unless that is a device or a pipe.
    pub fn depend_on(&mut self, path: &Path) {
        self.loader.dependencies.extend(path.is_file().then(|| path.to_owned()));
    }

    /// Loads the file that the command line names.
    pub fn load_input(&mut self, path: &Path) -> Result<Source, Failure> {
        let missing = || format!("cannot read `{}`: no such file", path.display());
        self.fetch(Module::User(path.to_owned())).ok_or_else(|| Failure::Input(missing()))
    }

    /// The module that `importer` calls `path`, or `None` if there is no such file. A source that
    /// cannot be read or parsed has no root, and its errors are queued.
    pub fn import(&mut self, importer: Source, path: &Path) -> Option<Source> {
        let path = with_extension(path);
        if let Some(Component::Normal(_)) = path.components().next() {
            return self.load_library(&path);
        }
        let tree = self.program.tree();
        let file = tree.source(tree.source(importer).host);
        let in_root = simplify(&path_in_root(as_path(tree.text(file.path))).with_file_name(&path));
        self.fetch(match library_name(&in_root).filter(|_| file.is_library) {
            Some(name) => Module::Library(name),
            None => Module::User(simplify(&self.path_beside(importer, &path))),
        })
    }

    /// The module that any file would import as `path`, such as `std/io`.
    pub fn load_library(&mut self, path: &Path) -> Option<Source> {
        self.fetch(Module::Library(simplify(&with_extension(path))))
    }

    /// A new source of the user's that is shown as `name`.
    pub fn load_text(&mut self, name: &[u8], text: &[u8]) -> Source {
        let source = self.program.layer.add_source(&mut self.program.store, name, text, false);
        self.loader.texts.push(source);
        self.parse(source);
        source
    }

    /// The path that leads to `path` from the folder of `importer`, which may be null.
    pub fn path_beside(&self, importer: Source, path: &Path) -> PathBuf {
        let tree = self.program.tree();
        let host = tree.source(importer).host;
        if importer.is_null() || path.is_absolute() || self.loader.texts.contains(&host) {
            return path.to_owned();
        }
        simplify(&as_path(tree.text(tree.source(host).path)).with_file_name(path))
    }

    fn fetch(&mut self, module: Module) -> Option<Source> {
        let (key, module) = self.identify(module);
        let key = key.as_os_str().as_bytes();
        if let Some(source) = self.program.modules.get(&self.program.store, key) {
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
        let ProgramStore { store, layer, modules, .. } = &mut self.program;
        let source = layer.add_source(store, name.as_bytes(), bytes, is_library);
        modules.insert(store, key, source.0);
        match text {
            Ok(_) => self.parse(source),
            Err(error) => self.diagnostics.error(cannot("read", Path::new(name), &error)),
        }
        Some(source)
    }

    /// The path of every file under `stdlib`, sorted.
    pub fn standard_modules(&self) -> io::Result<Vec<PathBuf>> {
        self.loader.root.as_ref().map_or(Ok(Vec::new()), |root| modules_under(&root.join("stdlib")))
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
        let in_root = self.loader.root.as_ref().and_then(|root| key.strip_prefix(root).ok());
        match in_root.and_then(library_name) {
            Some(name) => (name.clone(), Module::Library(name)),
            None => (key, module),
        }
    }

    fn read(&mut self, module: &Module) -> io::Result<Vec<u8>> {
        match module {
            Module::User(path) if path == STANDARD_INPUT => read_limited(io::stdin()),
            Module::User(path) => {
                read_limited(fs::File::open(path)?).inspect(|_| self.depend_on(path))
            }
            Module::Library(name) => match (generated::module_text(name), &self.loader.root) {
                (Some(text), _) => Ok(text.into_bytes()),
                (None, Some(root)) => read_limited(fs::File::open(root.join(path_in_root(name)))?),
                (None, None) => Err(ErrorKind::NotFound.into()),
            },
        }
    }

    fn parse(&mut self, source: Source) {
        let parsed = self.program.layer.parse(&mut self.program.store, source);
        for error in parsed.err().unwrap_or_default() {
            self.diagnostics.report(Severity::Error, error.span, error.message);
            error.help.into_iter().for_each(|help| self.diagnostics.add_help(help));
        }
    }
}

pub fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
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

//! Finds, reads and parses modules, each once.
//!
//! A module of the library is known by a name that does not depend on where the sources lie, such
//! as `std/io.doir`. The map from names to sources is in the program store, so an image carries
//! it, and an ordinary run reads no library file.

use crate::*;

/// Each prefix of a library name, and the folder of the root that it stands for.
const LIBRARY_FOLDERS: [(&str, &str); 3] =
    [("compiler", "selfhost"), ("backends", "backends"), ("", "stdlib")];
/// Spans are 32-bit offsets, and the store must also have room for what is made from the text.
const LARGEST_FILE: u64 = 256 << 20;

impl doir_seed::Modules for Session {
    fn tree(&self) -> Tree<'_> {
        self.program.tree()
    }

    fn load(&mut self, importer: Source, path: &str) -> Option<Source> {
        self.import(importer, Path::new(path))
    }
}

impl Session {
    /// Loads the file that the command line names.
    pub fn load_input(&mut self, path: &Path) -> Outcome<Source> {
        self.load_file(path).ok_or_else(|| Failure::cannot("read", path, "no such file"))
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
        let in_root = clean(path_in_root(as_path(tree.text(file.path))).with_file_name(&path));
        match library_name(&in_root).filter(|_| file.is_library) {
            Some(name) => self.load_library(&name),
            None => self.load_file(&self.path_beside(importer, &path)),
        }
    }

    /// The module that any file would import as `path`, such as `std/io`.
    pub fn load_library(&mut self, path: &Path) -> Option<Source> {
        let name = clean(with_extension(path));
        self.load_once(&name, &name, true, |session| {
            match generated::MODULES.iter().find(|(it, _)| name == Path::new(it)) {
                Some((_, text)) => Ok(text().into_bytes()),
                None => session.read_from_root(&path_in_root(&name)),
            }
        })
    }

    /// A file of the library's or the compiler's sources, if those are being read.
    pub fn read_from_root(&self, path: &Path) -> io::Result<Vec<u8>> {
        let root = self.root.as_ref().ok_or(NotFound)?;
        if root != CARRIED_ROOT {
            return read_limited(File::open(root.join(path))?);
        }
        Ok(CARRIED.iter().find(|(name, _)| path == *name).ok_or(NotFound)?.1.to_vec())
    }

    /// A path that leads into the root's library gives the library's own module.
    fn load_file(&mut self, path: &Path) -> Option<Source> {
        if path == "-" {
            return self.load_once(path, "<stdin>".as_ref(), false, |_| read_limited(io::stdin()));
        }
        // A pipe has no canonical path, and an absolute one is never a library name.
        let key = fs::canonicalize(path).or_else(|_| std::path::absolute(path)).unwrap_or_default();
        let in_root = self.root.as_ref().and_then(|root| key.strip_prefix(root).ok());
        if let Some(name) = in_root.and_then(library_name).filter(|it| *it == with_extension(it)) {
            return self.load_library(&name);
        }
        let read = |_: &mut _| read_limited(File::open(path)?).inspect(|_| depend_on(path));
        self.load_once(&key, path, false, read)
    }

    /// The path that leads to `path` from the real folder of `importer`, which may be null.
    pub fn path_beside(&self, importer: Source, path: &Path) -> PathBuf {
        let tree = self.program.tree();
        let host = tree.source(importer).host;
        let is_text = self.program.texts.get(&self.program.store, host.0).is_some();
        if importer.is_null() {
            return path.to_owned();
        }
        let importer = if is_text { Name::NULL } else { tree.source(host).path };
        let exact = follow_links(as_path(tree.text(importer))).with_file_name(path);
        // After a link to a folder, `..` does not undo the name before it.
        let is_undone = clean(&exact).canonicalize().ok() == exact.canonicalize().ok();
        if is_undone { clean(exact) } else { exact }
    }

    /// The source that is kept under `key`. If there is none, it is read and shown as `name`.
    fn load_once(
        &mut self,
        key: &Path,
        name: &Path,
        is_library: bool,
        read: impl FnOnce(&mut Session) -> io::Result<Vec<u8>>,
    ) -> Option<Source> {
        let key = key.as_os_str().as_bytes();
        if let Some(source) = self.program.modules.get(&self.program.store, key) {
            return Some(Source(source));
        }
        let source = match read(self).and_then(refuse_compiled) {
            Ok(text) => self.add_source(name, &text, is_library),
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => return None,
            Err(error) => {
                let text = Failure::cannot("read", name, error).text;
                self.report(Severity::Error, Span::default(), text);
                let name = name.as_os_str().as_bytes();
                self.program.layer.add_source(&mut self.program.store, name, b"", is_library)
            }
        };
        self.program.modules.insert(&mut self.program.store, key, source.0);
        Some(source)
    }

    /// Parses `text` as a new source, and queues its syntax errors.
    pub fn add_source(&mut self, name: &Path, text: &[u8], is_library: bool) -> Source {
        let (layer, store) = (&self.program.layer, &mut self.program.store);
        let text = with_line_feeds(text);
        let source = layer.add_source(store, name.as_os_str().as_bytes(), &text, is_library);
        for error in layer.parse(store, source).err().unwrap_or_default() {
            self.report(Severity::Error, error.span, error.message);
            self.diagnostics.amend(|report| report.help.extend(error.help));
        }
        source
    }
}

/// Records that the build has read `path`, unless that is a device or a pipe.
pub fn depend_on(path: &Path) {
    lock(&DEPENDENCIES).extend(path.is_file().then(|| path.to_owned()));
}

/// ELF and `.mizu` files start with this byte, and every line of one would be an error.
fn refuse_compiled(text: Vec<u8>) -> io::Result<Vec<u8>> {
    let error = || io::Error::other("it is compiled code, not source text");
    if text.starts_with(b"\x7f") { Err(error()) } else { Ok(text) }
}

/// Makes each CRLF and CR an LF, so that `language` blocks and comments do not show the difference.
pub fn with_line_feeds(text: &[u8]) -> Vec<u8> {
    let parts = text.split(|&byte| byte == b'\r').enumerate();
    let parts = parts.map(|(i, it)| it.strip_prefix(b"\n").filter(|_| i > 0).unwrap_or(it));
    Vec::from_iter(parts).join(&b'\n')
}

/// Where a path leads if it ends in a symbolic link, whether or not a file is there.
fn follow_links(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.with_file_name(link.read_link().ok()?));
    std::iter::successors(Some(path.into()), follow).take(MOST_LINKS).last().unwrap_or_default()
}

pub fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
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
    let is_there = path.extension().is_some_and(|extension| extension == "doir");
    path.with_added_extension(if is_there { "" } else { "doir" })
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

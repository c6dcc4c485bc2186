//! Everything that can go wrong while building, loading or linking a program.

/// The result of building, loading or linking.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a program could not be built, loaded or linked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("symbol {0} was never declared")]
    UnknownSymbol(u32),
    #[error("`{0}` is defined twice")]
    Redefined(String),
    #[error("`{0}` is declared but not defined")]
    Undefined(String),
    #[error("`{0}` cannot be data: running code already took its address as a function's")]
    AlreadyAddressed(String),
    #[error("`{0}` is data, and cannot be called")]
    NotCallable(String),
    #[error("in `{function}`, instruction {index} (`{opcode}`): {reason}")]
    InvalidCode { function: String, index: usize, opcode: &'static str, reason: &'static str },
    #[error("`{name}` is invalid: {reason}")]
    InvalidDefinition { name: String, reason: &'static str },
    #[error("there is no host function named `{0}`")]
    MissingHost(String),
    #[error("cannot load the library `{library}`, needed for `{name}`: {reason}")]
    MissingLibrary { library: String, name: String, reason: String },
    #[error("the library `{library}` has no symbol `{name}`")]
    MissingForeign { library: String, name: String },
    #[error("this is not a usable Mizu program: {0}")]
    Malformed(&'static str),
    #[error("this `.mizu` file is newer than this Mizu: its version is {found}, and not {known}")]
    Newer { found: u32, known: u32 },
    #[error("this `.mizu` file is newer than this Mizu, which has no instruction `{0}`")]
    UnknownInstruction(String),
    #[error("`{0}` returns twice, which only the JIT supports")]
    ReturnsTwice(String),
    #[error("this call needs libffi, and Mizu was built without its feature `ffi`")]
    NoLibffi,
    #[error("the machine has no room left for {0}")]
    OutOfSpace(&'static str),
    #[error("the system refused to {action}: {reason}")]
    System { action: &'static str, reason: String },
}

impl Error {
    pub(crate) fn system(action: &'static str, reason: std::io::Error) -> Error {
        Error::System { action, reason: reason.to_string() }
    }
}

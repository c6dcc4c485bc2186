//! The Mizu program under construction: its functions, data and host calls.

use std::collections::HashMap;

use mizu::{Data, Definition, Error, Program, Relocation, Symbol};

use crate::assemble::Assembly;
use crate::code::{Address, Base, WORD_SIZE};
use crate::value::Image;

#[derive(Default)]
pub struct Output {
    pub program: Program,
    constants: HashMap<Image, Symbol>,
    hosts: HashMap<String, Symbol>,
    /// The first definition that Mizu refused, until someone reports it.
    pub refusal: Option<Error>,
}

impl Output {
    fn note(&mut self, result: Result<(), Error>) {
        self.refusal = self.refusal.take().or(result.err());
    }

    fn data(&mut self, name: &str, image: &Image, writable: bool) -> Symbol {
        let relocations = image.pointers.iter().filter_map(|&(offset, to)| match to.base {
            Base::Symbol(symbol) => {
                Some(Relocation { offset: offset as u32, symbol, addend: to.offset as i32 })
            }
            _ => None,
        });
        let relocations = &relocations.collect::<Vec<_>>();
        let (size, alignment) = (image.size() as u32, WORD_SIZE as u32);
        let symbol = self.program.declare(name);
        let data = Data { bytes: &image.bytes, size, alignment, writable, relocations };
        let result = self.program.define_data(symbol, data);
        self.note(result);
        symbol
    }

    pub fn variable(&mut self, name: &str, image: &Image) -> Symbol {
        self.data(name, image, true)
    }

    /// Read-only memory, shared with every equal constant.
    pub fn constant(&mut self, image: &Image) -> Symbol {
        if let Some(&symbol) = self.constants.get(image) {
            return symbol;
        }
        let symbol = self.data("", image, false);
        self.constants.insert(image.clone(), symbol);
        symbol
    }

    /// `text`, followed by a NUL.
    pub fn string(&mut self, text: &[u8]) -> Symbol {
        self.constant(&Image { bytes: [text, &[0]].concat(), pointers: Vec::new() })
    }

    /// The bytes at an address, if they are a constant's.
    pub fn constant_bytes(&self, start: Address, length: u64) -> Option<&[u8]> {
        let Base::Symbol(symbol) = start.base else { return None };
        match self.program.definition(symbol) {
            Ok(Definition::Data(data)) if !data.writable => {
                data.bytes.get(start.offset as usize..)?.get(..length as usize)
            }
            _ => None,
        }
    }

    pub fn host(&mut self, name: &str) -> Symbol {
        if let Some(&symbol) = self.hosts.get(name) {
            return symbol;
        }
        let symbol = self.program.declare(name);
        let result = self.program.define_host(symbol, name);
        self.note(result);
        self.hosts.insert(name.into(), symbol);
        symbol
    }

    pub fn function(&mut self, symbol: Symbol, assembly: &Assembly) {
        let result = self.program.define_function(symbol, assembly.function());
        self.note(result);
    }
}

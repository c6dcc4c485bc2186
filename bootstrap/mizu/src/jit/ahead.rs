//! Translations that were made ahead of time, in a table that is used in place.
//!
//! The table starts with a row for each symbol, which has the bounds of the three parts of its
//! [`Translation`]. Row 0 has instead what the code assumes, and the number of rows.

use super::*;

type Row = [u32; 4];

impl Installer {
    /// The table for all of `program`, but for functions that are tied to this machine.
    pub fn translate_ahead(&mut self, program: &Program, layout: &mut Layout) -> Result<Vec<u8>> {
        let mut rows = vec![Row::default(); program.symbol_count() as usize];
        let mut table = cast_slice(&rows).to_vec();
        rows[0] = [self.assumptions(), program.symbol_count(), 0, 0];
        for symbol in program.symbols() {
            let Definition::Function(function) = program.definition(symbol)? else { continue };
            let survey = &verify(program, symbol, &function)?;
            let task = &mut Task { symbol, function, survey, program, layout };
            let made = Translator::translate(task, self.inlines_atomics);
            let parts = [&[], cast_slice(&made.references), cast_slice(&made.lengths), &*made.code];
            table.resize(table.len().next_multiple_of(align_of::<Row>()), 0);
            rows[symbol.0 as usize] = parts.map(|part| {
                table.extend(if made.is_tied { &[] } else { part });
                table.len() as u32
            });
        }
        table[..size_of_val(&*rows)].copy_from_slice(cast_slice(&rows));
        Ok(table)
    }

    /// What the machine's table has for `symbol`, if that suits this processor and scheduler.
    pub fn translated_ahead(&self, Symbol(number): Symbol) -> Option<Translation> {
        let rows: &[Row] = try_cast_slice(self.ahead.as_chunks::<16>().0).ok()?;
        rows.first().filter(|it| it[0] == self.assumptions() && number < it[1])?;
        let bounds = rows.get(number as usize)?;
        let part = |at: usize| self.ahead.get(bounds[at] as usize..bounds[at + 1] as usize);
        Some(Translation {
            references: try_cast_slice(part(0)?).ok()?.into(),
            lengths: try_cast_slice(part(1)?).ok()?.into(),
            code: part(2).filter(|code| !code.is_empty())?.into(),
            is_tied: false,
        })
    }

    fn assumptions(&self) -> u32 {
        let ([a, b, c], d) = (integer::counting_instructions(), self.inlines_atomics);
        u32::from_le_bytes([a, b, c, d].map(u8::from))
    }
}

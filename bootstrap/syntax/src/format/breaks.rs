//! Decides where lines end.

use super::*;

const LINE_WIDTH: usize = 100;
/// An array is filled like a paragraph if no element has more tokens than `-1` and `.red` have.
const SHORT_ELEMENT: usize = 2;

impl Pieces<'_> {
    /// Tidies the author's breaks, adds those that long lines need, and indents every piece.
    pub fn break_lines(&mut self) {
        let end = self.0.len() - 1;
        // Going backwards, a bracket is reached after all that it holds.
        (1..end).rev().for_each(|index| self.tidy(index));
        self.0[1].add_break();
        self.0[end].newlines = 1;
        let mut start = 1;
        while start < end {
            let next = (start + 1..end).find(|&it| self[it].is_broken()).unwrap_or(end);
            let indent = self.indentation(start);
            self.0[start..next].iter_mut().for_each(|piece| piece.indent = indent);
            start = self.split(start..next).map_or(next, |changed| {
                (1..=changed.min(start)).rfind(|&it| self[it].is_broken()).unwrap_or(1)
            });
        }
    }

    /// Keeps a break before `index` only where the style has them, and opens a bracket if the
    /// author broke its contents.
    fn tidy(&mut self, index: usize) {
        let (kind, close) = (self[index].kind, self[index].last);
        let may_break = match self.is_closer(index) {
            true => self[index].parent != index - 1,
            false if kind == Kind::Dot && self[index - 1].role == Role::Operand => true,
            false => self[index].is_start() || self.may_break_after(index - 1),
        };
        if self[index].is_broken() && self.may_break_after(index) {
            self.0[index + 1].add_break();
        }
        if !may_break {
            self.0[index].join();
        }
        let (items, is_broken) = (self.items(index), |&it: &usize| self[it].is_broken());
        if kind == Kind::OpenBrace && (index + 1..=close).any(|it| is_broken(&it)) {
            self.open(index);
        } else if close > index && items.iter().chain([&close]).any(is_broken) {
            // Arguments that start beside their bracket were only wrapped, not arranged in rows.
            if kind == Kind::OpenParenthesis && !items.first().is_some_and(is_broken) {
                items.iter().for_each(|&item| self.0[item].join());
            }
            self.open(index);
        }
    }

    fn may_break_after(&self, index: usize) -> bool {
        self[index].role == Role::Infix
            && !matches!(self[index + 1].kind, Kind::OpenBrace | Kind::CloseBracket)
    }

    /// The pieces of `range`, with only the opening bracket of each pair that lies in it.
    fn outermost(&self, Range { start, end }: Range<usize>) -> impl Iterator<Item = usize> {
        let step = move |&it: &usize| Some(self.0.get(it)?.last).filter(|&last| last < end);
        successors(Some(start), move |it| Some(step(it).unwrap_or(*it) + 1))
            .take_while(move |&it| it < end)
    }

    /// The first piece of each item or statement in the bracket at `open`.
    fn items(&self, open: usize) -> Vec<usize> {
        self.outermost(open + 1..self[open].last).filter(|&it| self[it].is_start()).collect()
    }

    /// Puts the contents of the bracket at `open` on lines of their own.
    fn open(&mut self, open: usize) -> usize {
        let (items, close) = (self.items(open), self[open].last);
        if self[open].kind == Kind::OpenBrace && !items.iter().any(|&it| self[it].is_broken()) {
            self.split_statements(&[&items[..], &[close]].concat());
        }
        if let Some(&first) = items.first() {
            self.0[first].add_break();
            if self[open].role == Role::List {
                self.0[close - 1].separator = ",";
            }
        }
        self.0[close].newlines = 1;
        open
    }

    fn split_statements(&mut self, starts: &[usize]) {
        for &start in starts {
            if self[start].starts != Start::Item && !self[start].is_broken() {
                self.0[start].add_break();
                self.0[start - 1].separator = "";
            }
        }
    }

    /// Whether `range` fits on a line. Comments do not count, since no break could shorten them.
    fn fits(&self, range: Range<usize>, indent: usize) -> bool {
        let (start, last) = (self[range.start].start, &self[range.end - 1]);
        indent + last.end + usize::from(last.separator == ",") - start <= LINE_WIDTH
    }

    /// Breaks a line at its best places, and gives a piece before which nothing has changed. Gives
    /// `None` if the line fits, or if no break would help.
    fn split(&mut self, line: Range<usize>) -> Option<usize> {
        let indent = self[line.start].indent;
        if self.fits(line.clone(), indent) {
            return None;
        }
        let pieces: Vec<_> = self.outermost(line.clone()).collect();
        let mut items: Vec<_> =
            pieces[1..].iter().copied().filter(|&it| self[it].is_start()).collect();
        let Some(&first) = items.first() else { return self.split_expression(line, &pieces) };
        let parent = self[first].parent;
        items.retain(|&item| self[item].parent == parent);
        let arrow = pieces.iter().find(|&&it| self[it].kind == Kind::FatArrow);
        let end = arrow.map_or(line.end, |arrow| line.end.min(arrow + 2));
        let bounds = [&[line.start], &items[..], &[end]].concat();
        let is_short = bounds.windows(2).all(|pair| pair[1] <= pair[0] + SHORT_ELEMENT);
        let fills = self[parent].kind != Kind::OpenParenthesis && is_short;
        let holds_patterns = self[parent].kind == Kind::OpenBrace;
        if items.iter().any(|&item| self[item].starts == Start::Statement) {
            self.split_statements(&items);
        } else if !self.is_open(parent) {
            return Some(self.open(parent));
        } else if holds_patterns && self.fits(line.start..end, indent) {
            return self.split_expression(line, &pieces);
        } else {
            let mut start = line.start;
            for pair in bounds[1..].windows(2) {
                if !((fills || holds_patterns) && self.fits(start..pair[1], indent)) {
                    start = pair[0];
                    self.0[start].add_break();
                }
            }
        }
        Some(line.start)
    }

    /// Splits `line` among `pieces`, which belong to one statement or item.
    fn split_expression(&mut self, line: Range<usize>, pieces: &[usize]) -> Option<usize> {
        let pairs = || pieces.iter().filter(|&&it| (it + 2..line.end).contains(&self[it].last));
        let is_final = |next: usize| next == line.end || self[next].kind == Kind::Else;
        let is_body = |it: usize| self[it].kind == Kind::OpenBrace && is_final(self[it].last + 1);
        if let Some(&block) = pairs().rfind(|&&it| is_body(it)) {
            return Some(self.open_branches(block));
        }
        let reached = pairs().filter(|&it| self.fits(line.start..it + 1, self[line.start].indent));
        let widest = reached.max_by_key(|&&open| self[self[open].last].end - self[open].end);
        let pair = widest.map(|&open| self.hugged(open));
        let Some(infix) = self.best_infix(line, pieces, pair) else {
            return Some(self.open(pair?));
        };
        self.0[infix + 1].add_break();
        Some(infix)
    }

    /// The infix after which to break `line`, unless it is better to open the bracket `pair`.
    fn best_infix(&self, line: Range<usize>, all: &[usize], pair: Option<usize>) -> Option<usize> {
        let indent = self[line.start].indent;
        let fits_before = |&it: &usize| self.fits(line.start..it + 1, indent);
        let fits_after = |&it: &usize| self.fits(it + 1..line.end, indent + INDENT);
        let is_infix = |&it: &usize| it + 1 < line.end && self.may_break_after(it);
        let infixes = || all.iter().copied().filter(is_infix);
        let with = |precedence| infixes().filter(move |&it| self[it].precedence() == precedence);
        let precedences = infixes().filter_map(|it| self[it].precedence());
        let loosest = precedences.filter(|&it| it > Precedence::Range).min();
        let operator = loosest.and_then(|_| with(loosest).rfind(fits_before));
        let is_logical = operator.is_some() && loosest <= Some(Precedence::And);
        let is_list = operator.is_none() && pair.is_some_and(|open| self.items(open).len() > 1);
        let arrow = with(None).find(|&it| self[it].kind == Kind::FatArrow);
        (arrow.filter(|it| is_logical || fits_after(it)))
            .or(operator.filter(|_| is_logical))
            .or(with(None).filter(fits_before).find(fits_after).filter(|_| !is_list))
            .or(operator.filter(|it| fits_after(it) || pair.is_none_or(|open| open < *it)))
            .or(with(loosest).next().filter(|_| loosest.is_some() && pair.is_none()))
    }

    /// The bracket to open in place of `open`: in `f(g(a, b))`, that of `g`.
    fn hugged(&self, open: usize) -> usize {
        let inner = self.first(self[open].last - 1);
        let is_named = (open + 1..inner).all(|it| matches!(self[it].kind, Kind::Name | Kind::Dot));
        let is_call = self[inner].role == Role::List && inner + 1 < self[inner].last;
        let hugs = self[open].kind == Kind::OpenParenthesis && self.items(open).len() == 1;
        if hugs && is_named && is_call { self.hugged(inner) } else { open }
    }

    /// Opens the last block of a line, with all the other branches if it belongs to an `if`.
    fn open_branches(&mut self, block: usize) -> usize {
        let is_else = |it: usize| self[it].kind == Kind::Else && !self[it].is_start();
        let earlier = successors(Some(block), |&open| {
            let keyword = self[open].head.unwrap_or(open);
            let before = keyword - 1 - usize::from(self[keyword - 1].kind == Kind::Comptime);
            is_else(before).then(|| self.first(before - 1))
        });
        let later = successors(Some(block), |&open| {
            let next = Some(self[open].last + 1).filter(|&next| is_else(next))?;
            let rest = self.outermost(next..self[self[open].parent].last);
            rest.take_while(|&it| !self[it].is_start()).find(|&it| self[it].kind == Kind::OpenBrace)
        });
        let branches: Vec<_> = earlier.chain(later).filter(|&it| self[it].last > it + 1).collect();
        branches.into_iter().map(|open| self.open(open)).fold(block, usize::min)
    }
}

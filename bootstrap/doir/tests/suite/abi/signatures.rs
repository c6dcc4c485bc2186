//! Random function signatures, with the records that they use and a value for all that they pass.

use crate::random::Random;

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Bool,
    /// Whether it is signed, and its bits.
    Integer(bool, u32),
    Pointer,
    Float,
    Double,
    LongDouble,
}
use Scalar::{Bool, Double, Float, Integer, LongDouble, Pointer};

/// What both languages have. Floats are frequent, since most rules are about them.
const COMMON: [Scalar; 16] = [
    Bool,
    Integer(true, 8),
    Integer(false, 8),
    Integer(true, 16),
    Integer(false, 16),
    Integer(true, 32),
    Integer(false, 32),
    Integer(true, 64),
    Integer(false, 64),
    Pointer,
    Float,
    Float,
    Float,
    Double,
    Double,
    Double,
];
const WIDE: [Scalar; 4] = [LongDouble, LongDouble, Integer(true, 128), Integer(false, 128)];
/// A record is nested in another only if it has at most this many scalars.
const MOST_NESTED_SCALARS: usize = 6;
const STACK_ALIGNMENT: u32 = 16;

#[derive(Clone)]
pub enum Type {
    Scalar(Scalar),
    /// An index in `Batch::records`.
    Record(usize),
}

pub struct Field {
    pub subject: Type,
    /// For an array.
    pub length: Option<usize>,
    /// For a bit-field. It has no name if this is zero.
    pub width: Option<u32>,
    pub alignment: Option<u32>,
}

pub struct Record {
    pub is_union: bool,
    pub is_packed: bool,
    pub alignment: Option<u32>,
    pub fields: Vec<Field>,
    scalars: usize,
}

/// A scalar inside a value: the way to it, such as `.m1[2]`, and a number for it.
pub struct Leaf {
    pub path: String,
    pub scalar: Scalar,
    pub number: i128,
}

pub struct Value {
    pub subject: Type,
    pub leaves: Vec<Leaf>,
}

pub struct Signature {
    pub result: Option<Value>,
    pub arguments: Vec<Value>,
    /// How many come before the `...`, if there is one.
    pub fixed: Option<usize>,
}

pub struct Batch {
    random: Random,
    /// Whether to use what C has and DOIR lacks.
    is_c_only: bool,
    pub records: Vec<Record>,
    pub signatures: Vec<Signature>,
}

impl Batch {
    pub fn new(seed: u64, count: usize, is_c_only: bool) -> Batch {
        let mut batch =
            Batch { random: Random(seed), is_c_only, records: vec![], signatures: vec![] };
        for _ in 0..count {
            let records = [batch.record(), batch.record()];
            batch.records.extend(records);
        }
        batch.signatures = (0..count).map(|_| batch.signature()).collect();
        batch
    }

    /// Makes each variadic signature that has an over-aligned argument a fixed one.
    pub fn fix_over_aligned(mut self) -> Batch {
        for signature in &mut self.signatures {
            if signature.arguments.iter().any(|it| is_over_aligned(&self.records, &it.subject)) {
                signature.fixed = None;
            }
        }
        self
    }

    fn rarely(&mut self, one_in: usize) -> bool {
        self.is_c_only && self.random.one_in(one_in)
    }

    fn scalar(&mut self) -> Scalar {
        if self.rarely(9) { self.random.pick(&WIDE) } else { self.random.pick(&COMMON) }
    }

    fn record(&mut self) -> Record {
        let count =
            if self.rarely(25) { 0 } else { self.random.pick(&[1, 1, 2, 2, 2, 2, 3, 3, 5]) };
        let fields: Vec<Field> = (0..count).map(|_| self.field()).collect();
        let scalars = fields
            .iter()
            .filter(|it| it.width != Some(0))
            .map(|it| self.scalars_in(&it.subject) * it.length.unwrap_or(1));
        let scalars: usize = scalars.sum();
        let alignment = self.rarely(12).then(|| self.random.pick(&[8, 16, 16, 32, 64]));
        // gcc and clang disagree about a union with a bit-field of no width.
        let may_be_union = scalars > 0 && fields.iter().all(|it| it.width != Some(0));
        let (is_union, is_packed) = (self.random.one_in(7) && may_be_union, self.rarely(8));
        Record { is_union, is_packed, alignment, fields, scalars }
    }

    fn scalars_in(&self, subject: &Type) -> usize {
        if let Type::Record(index) = subject { self.records[*index].scalars } else { 1 }
    }

    fn field(&mut self) -> Field {
        let scalar = self.scalar();
        let subject = Type::Scalar(scalar);
        let mut field = Field { subject, length: None, width: None, alignment: None };
        if let Integer(_, bits @ ..=64) = scalar
            && self.rarely(4)
        {
            let width = 1 + self.random.below(bits as usize) as u32;
            field.width = Some(if self.random.one_in(8) { 0 } else { width });
            return field;
        }
        if !self.records.is_empty() && self.random.one_in(4) {
            let nested = Type::Record(self.random.below(self.records.len()));
            if self.scalars_in(&nested) <= MOST_NESTED_SCALARS {
                field.subject = nested;
            }
        }
        if self.random.one_in(6) {
            let is_long = self.scalars_in(&field.subject) == 1 && self.random.one_in(12);
            field.length = Some(if is_long { 35 } else { self.random.pick(&[1, 1, 2, 2, 3, 5]) });
        }
        // The RISC-V psABI passes over all that is empty, but gcc 12 only over a plain struct.
        if let Type::Record(index) = field.subject
            && self.records[index].scalars == 0
        {
            field.length = None;
        }
        field.alignment = self.rarely(30).then(|| self.random.pick(&[8, 16, 32]));
        field
    }

    fn signature(&mut self) -> Signature {
        let count =
            if self.random.one_in(3) { 7 + self.random.below(12) } else { self.random.below(7) };
        let fixed = (count > 0 && self.rarely(4)).then(|| 1 + self.random.below(count));
        // C promotes what `...` takes, and `va_start` may not name a type that it would promote.
        let is_promoted = |index| fixed.is_some_and(|fixed| index + 1 >= fixed);
        let arguments = (0..count).map(|index| self.value(is_promoted(index))).collect();
        let result = (!self.random.one_in(12)).then(|| self.value(false));
        Signature { result, arguments, fixed }
    }

    fn value(&mut self, is_promoted: bool) -> Value {
        let subject = match self.scalar() {
            _ if self.random.below(5) < 3 => Type::Record(self.random.below(self.records.len())),
            Bool | Integer(_, ..32) if is_promoted => Type::Scalar(Integer(true, 32)),
            Float if is_promoted => Type::Scalar(Double),
            scalar => Type::Scalar(scalar),
        };
        let mut leaves = Vec::new();
        add_leaves(&self.records, &mut self.random, &subject, None, String::new(), &mut leaves);
        Value { subject, leaves }
    }
}

/// Whether it, or a part of it, asks for more alignment than the stack has.
fn is_over_aligned(records: &[Record], subject: &Type) -> bool {
    let Type::Record(index) = *subject else { return false };
    let exceeds = |alignment| alignment > Some(STACK_ALIGNMENT);
    let is_inside = |it: &Field| exceeds(it.alignment) || is_over_aligned(records, &it.subject);
    exceeds(records[index].alignment) || records[index].fields.iter().any(is_inside)
}

/// Of a union, only one member gets a value.
fn add_leaves(
    records: &[Record],
    random: &mut Random,
    subject: &Type,
    width: Option<u32>,
    path: String,
    leaves: &mut Vec<Leaf>,
) {
    let record = match *subject {
        Type::Record(index) => &records[index],
        Type::Scalar(scalar) => {
            return leaves.push(Leaf { path, scalar, number: number_for(random, scalar, width) });
        }
    };
    let chosen = random.below(record.fields.len().max(1));
    for (index, field) in record.fields.iter().enumerate() {
        if field.width == Some(0) || record.is_union && index != chosen {
            continue;
        }
        for position in 0..field.length.unwrap_or(1) {
            let element = field.length.map(|_| format!("[{position}]")).unwrap_or_default();
            let path = format!("{path}.m{index}{element}");
            add_leaves(records, random, &field.subject, field.width, path, leaves);
        }
    }
}

/// An integer that the scalar holds exactly, and that fills it.
fn number_for(random: &mut Random, scalar: Scalar, width: Option<u32>) -> i128 {
    let (is_signed, bits) = match scalar {
        Bool => (false, 1),
        Integer(is_signed, bits) => (is_signed || bits == 128, width.unwrap_or(bits)),
        Pointer => (false, 64),
        Float => (true, 24),
        Double => (true, 53),
        LongDouble => (true, 64),
    };
    let all = u128::from(random.bits()) << 64 | u128::from(random.bits());
    if is_signed { all as i128 >> (128 - bits) } else { (all >> (128 - bits)) as i128 }
}

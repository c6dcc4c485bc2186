//! Rust's own answers for the library's tests, which is where their expected values come from:
//!
//!     rustc --edition 2021 -O judge.rs -o /tmp/judge && /tmp/judge integers

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::num::{IntErrorKind, ParseIntError};
use std::str::FromStr;

fn main() {
    match std::env::args().nth(1).as_deref() {
        Some("collections_model") => collections_model(),
        Some("float_printing") => float_printing(),
        Some("integers") => integers(),
        Some("number_parsing") => number_parsing(),
        Some("string_search") => string_search(),
        Some("unicode") => unicode(),
        _ => panic!("give the name of a test"),
    }
}

struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let first = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let second = (first ^ first >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        second ^ second >> 31
    }

    fn below(&mut self, limit: u64) -> u64 {
        self.next() % limit
    }

    fn awkward(&mut self) -> u64 {
        let word = match self.below(3) {
            0 => self.next() >> self.below(64),
            1 => (1 << self.below(64)) - self.below(2),
            _ => self.next(),
        };
        if self.below(2) == 0 { word } else { !word }
    }
}

/// Takes the text, leaving it empty for the next digest.
fn digest(text: &mut String) -> String {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:x}", std::mem::take(text).bytes().fold(0xcbf2_9ce4_8422_2325, step))
}

fn option(value: Option<impl Debug>) -> String {
    value.map_or("none".into(), |value| format!("some({value:?})"))
}

fn float_printing() {
    for x in [0.0, -0.0, 1.0, 0.1, 0.3, 1e15, 1e16, 1e-4, 9.9e-5, 1e23, 5e-324, 123456.789f64] {
        println!("{x:?} {:?} {x:.0} {x:.2}", x as f32);
    }
    for x in [0.5, 1.5, 2.5, 0.125, 0.375, 9.995, 99.9999, -0.001, f64::INFINITY, f64::NAN] {
        println!("{x:.0} {x:.2} {x:+.3} {x:+?}");
    }
    let (mut shortest, mut fixed) = (String::new(), String::new());
    for exponent in 0..2048i64 {
        for offset in -1..=1 {
            shortest += &format!("{:?} ", f64::from_bits(((exponent << 52) + offset) as u64));
            shortest += &format!("{:?} ", f32::from_bits(((exponent << 23) + offset) as u32));
        }
    }
    println!("around powers of two {}", digest(&mut shortest));
    let mut random = Random(0);
    for _ in 0..5000 {
        let bits = random.next();
        let fraction = random.below(1 << 40) as f64 / (1u64 << random.below(50)) as f64;
        shortest += &format!("{:?} {:?} ", f64::from_bits(bits), f32::from_bits(bits as u32));
        shortest += &format!("{fraction:?} {:?} ", fraction as f32);
        fixed += &format!("{:.*} ", random.below(30) as usize, fraction);
        if bits % 16 == 0 {
            fixed += &format!("{:.*} ", random.below(1100) as usize, f64::from_bits(bits));
        }
    }
    println!("shortest {}\nfixed {}", digest(&mut shortest), digest(&mut fixed));
}

fn parsed_integer(result: Result<impl Debug, ParseIntError>) -> String {
    match result.as_ref().map_err(ParseIntError::kind) {
        Ok(value) => format!("ok({value:?})"),
        Err(IntErrorKind::Empty) => "error(empty)".into(),
        Err(IntErrorKind::InvalidDigit) => "error(invalid)".into(),
        Err(_) => "error(out_of_range)".into(),
    }
}

fn parsed_float<T: FromStr + Debug>(text: &str) -> String {
    let error = if text.is_empty() { "error(empty)" } else { "error(invalid)" };
    text.parse::<T>().map_or(error.into(), |value| format!("ok({value:?})"))
}

fn number_parsing() {
    for text in ",0,-0,+7,-,+-1,127,128,-128,-129,255,256,1x, 1,007".split(',') {
        let (signed, unsigned) = (text.parse::<i8>(), text.parse::<u8>());
        println!("{text:?} {} {}", parsed_integer(signed), parsed_integer(unsigned));
    }
    for text in ["18446744073709551615", "18446744073709551616", "-9223372036854775808"] {
        println!("{} {}", parsed_integer(text.parse::<i64>()), parsed_integer(text.parse::<u64>()));
    }
    let in_radix = |text, radix| parsed_integer(u32::from_str_radix(text, radix));
    println!("{} {}", in_radix("fF", 16), in_radix("12", 2));
    let floats = [
        ",.,e5,1e,1e+,.5,5.,-0,+1E3,1_0,Inf,-infinity,nan,1e400,1e-400,1e99999999999999999999",
        "0.1,9007199254740993,9007199254740993.0000000000000000001,16777217,16777217.0000000001",
        "2.4703282292062327e-324,2.4703282292062328e-324,2.2250738585072011e-308,7.1e-46,7e-46",
        "1.7976931348623158e308,1.7976931348623159e308,3.4028235e38,3.4028236e38,0e999",
    ];
    let both = |text: &str| format!("{} {}", parsed_float::<f64>(text), parsed_float::<f32>(text));
    for text in floats.iter().flat_map(|row| row.split(',')) {
        println!("{text:?} {}", both(text));
    }
    let (mut random, mut all) = (Random(0), String::new());
    for _ in 0..5000 {
        let (whole, fraction) = (random.awkward(), random.awkward());
        let any = format!("{whole}.{fraction}e{}", random.below(700) as i64 - 360);
        let single = (random.below(1 << 25) | 1) as f64 / (1u64 << random.below(60)) as f64;
        let double = (random.below(1 << 54) | 1) << random.below(10);
        for text in [any, format!("{single:.60}"), format!("{single:.60}1"), double.to_string()] {
            all += &format!("{} ", both(&text));
        }
    }
    println!("{}", digest(&mut all));
}

macro_rules! check_integers {
    ($($T:ident)*) => {$(
        let (mut random, mut all) = (Random(0), String::new());
        for _ in 0..1000 {
            let (a, b) = (random.awkward() as $T, random.awkward() as $T);
            let n = random.below(70) as u32;
            let checked = [a.checked_add(b), a.checked_sub(b), a.checked_mul(b), a.checked_div(b)];
            all += &format!("{} ", checked.map(option).join(" "));
            all += &format!("{} {} ", option((a % 12).checked_pow(n)), a.saturating_add(b));
            all += &format!("{} {} ", a.saturating_sub(b), a.saturating_mul(b));
            all += &format!("{} {} ", option(i16::try_from(a).ok()), option(u64::try_from(a).ok()));
            let high = ((a as i128).wrapping_mul(b as i128) >> $T::BITS) as $T;
            all += &format!("{high} {} ", a.count_ones());
            all += &format!("{} {} ", a.leading_zeros(), a.trailing_zeros());
            all += &format!("{} {} ", a.rotate_left(n), a.rotate_right(n));
            all += &format!("{} {} ", a.swap_bytes(), a.reverse_bits());
            all += &format!("{} {} ", $T::BITS - a.leading_zeros(), a > 0 && a.count_ones() == 1);
        }
        println!("{} {} {} {}", stringify!($T), $T::MIN, $T::MAX, digest(&mut all));
    )*};
}

fn integers() {
    check_integers!(i8 i16 i32 i64 u8 u16 u32 u64);
    let (mut random, mut all) = (Random(0), String::new());
    for _ in 0..5000 {
        let [a, b, c] = [(); 3].map(|()| u128::from(random.awkward()));
        all += &format!("{} {} ", (a + b + c) >> 64, (a + b + c) as u64);
        if let Some(Ok(quotient)) = (a << 64 | b).checked_div(c).map(u64::try_from) {
            all += &format!("{quotient} {} ", (a << 64 | b) % c);
        }
    }
    println!("wide {}", digest(&mut all));
    for n in [0u64, 1, 2, 3, 1000, 1024] {
        println!("{}", n.next_power_of_two());
    }
}

fn unicode() {
    for letter in String::from_utf8_lossy(&["aé€😀".as_bytes(), b"\xff!"].concat()).chars() {
        println!("{:x} {letter}", letter as u32);
    }
    let code_points = (0..0x11100).flat_map(|i| [i * 16, i * 16 + 15]);
    let mut all: String = code_points.map(|n| char::from_u32(n).unwrap_or('\u{fffd}')).collect();
    println!("encoded {}", digest(&mut all));
    let mut random = Random(0);
    for _ in 0..20000 {
        let mut buffer = [(); 4].map(|()| 0x78 + random.below(0x50) as u8);
        buffer[0] = random.next() as u8;
        let text = &buffer[..random.below(5) as usize];
        all += &format!("{} ", std::str::from_utf8(text).is_ok());
        if let Some(first) = text.utf8_chunks().next().and_then(|it| it.valid().chars().next()) {
            all += &format!("{} {} ", first as u32, first.len_utf8());
        }
    }
    println!("decoded {}", digest(&mut all));
    for byte in 0..=255u8 {
        let is_space = byte.is_ascii() && char::from(byte).is_whitespace();
        all += &format!("{} {} ", byte.is_ascii_digit(), byte.is_ascii_alphabetic());
        all += &format!("{is_space} {} ", option(char::from(byte).to_digit(30)));
        all += &format!("{} {} ", byte.to_ascii_lowercase(), byte.to_ascii_uppercase());
    }
    println!("ascii {}", digest(&mut all));
}

fn string_search() {
    for text in ["", "\n", "a, b,, c, ", "  two\twords \r\n\nlast\r"] {
        println!("{:?}", Vec::from_iter(text.split(", ")));
        println!("{:?}", Vec::from_iter(text.lines()));
        println!("{:?}", Vec::from_iter(text.split_whitespace()));
        println!("{:?} {:?} {:?}", text.trim(), text.trim_start(), text.trim_end());
    }
    println!("{} {}", ["a", "", "b"].join("--"), "aaab".replace("aa", "<>"));
    println!("{} {}", option("abc".strip_prefix("ab")), option("abc".strip_suffix("ab")));
    println!("{} {}", "aB[".eq_ignore_ascii_case("Ab["), c"a".to_string_lossy());
    let (mut random, mut all) = (Random(0), String::new());
    for _ in 0..5000 {
        let letters: String = (0..24).map(|_| char::from(b'a' + random.below(2) as u8)).collect();
        let text = &letters[..random.below(20) as usize];
        let wanted = &letters[20..20 + random.below(5) as usize];
        all += &format!("{} {} ", option(text.find(wanted)), option(text.rfind(wanted)));
        all += &format!("{} {} ", text < wanted, text.starts_with(wanted));
        all += &format!("{} ", text.ends_with(wanted));
    }
    println!("{}", digest(&mut all));
}

fn collections_model() {
    println!("list {}\nmap {}", digest(&mut lists()), digest(&mut maps()));
    println!("bit set {}\nsort {}", digest(&mut bit_sets()), digest(&mut sorting()));
}

fn lists() -> String {
    let (mut random, mut all, mut list) = (Random(0), String::new(), Vec::new());
    for step in 0..3000 {
        let position = random.below(list.len() as u64 + 1) as usize;
        match random.below(8) {
            0 => list.push(step),
            1 => list.insert(position, step),
            2 => all += &option(list.pop()),
            3 if position < list.len() => all += &format!("{}", list.remove(position)),
            4 if position < list.len() => all += &format!("{}", list.swap_remove(position)),
            5 => list.extend_from_within(position..),
            6 => list.resize(position + 3, 0),
            7 if step % 10 == 0 => list.clear(),
            _ => {}
        }
        all += &format!("{list:?}");
    }
    all
}

fn maps() -> String {
    let (mut random, mut all, mut map) = (Random(0), String::new(), Vec::<(u64, u64)>::new());
    for step in 0..20000 {
        let key = random.below(step % 5000 / 10 + 1) << 40;
        match (random.below(5), map.iter().position(|entry| entry.0 == key)) {
            (0, Some(at)) => map[at].1 = step,
            (0, None) => map.push((key, step)),
            (1, Some(at)) => map[at].1 += 1,
            (1, None) => map.push((key, 1)),
            (2, at) => all += &option(at.map(|at| map[at].1)),
            (_, at) => all += &option(at.map(|at| map.remove(at).1)),
        }
        if step % 500 == 0 {
            let entries = Vec::from_iter(map.iter().map(|(key, value)| format!("{key}: {value}")));
            all += &format!("{} {{{}}}", map.len(), entries.join(", "));
        }
        if step == 12345 {
            map.clear();
        }
    }
    all
}

fn bit_sets() -> String {
    let (mut random, mut all) = (Random(0), String::new());
    let mut sets = [BTreeSet::<u64>::new(), BTreeSet::new()];
    for _ in 0..2000 {
        let which = random.below(2);
        let other = sets[1 - which as usize].clone();
        let set = &mut sets[which as usize];
        let number = random.below(100 + 200 * which);
        match random.below(20) {
            0 => {
                all += &(!other.is_subset(set)).to_string();
                set.extend(&other);
            }
            1 => *set = &*set & &other,
            2 => *set = &*set - &other,
            3..=8 => all += &set.remove(&number).to_string(),
            _ => all += &set.insert(number).to_string(),
        }
        all += &format!("{set:?} {} {}", set.len(), *set == other);
    }
    all
}

fn sorting() -> String {
    let (mut random, mut all) = (Random(0), String::new());
    for count in 0..150 {
        let mut items = Vec::from_iter((0..count).map(|_| random.below(200)));
        items.sort_by_key(|item| item / 10);
        all += &format!("{items:?} {}", items.is_sorted());
        items.sort();
        let wanted = random.below(200);
        all += &format!("{items:?} {}", items.partition_point(|&item| item < wanted));
        all += &option(items.iter().position(|&item| item == wanted));
    }
    all
}

//! Statements with chains of iterator adaptors, slices, subviews, a type that has its own `Index`, and `Result`.

use crate::kind::Kind;
use crate::program::Program;
use crate::types::{I64, Type, USIZE};

impl Program {
    /// Takes some numbers from the scope, and mixes what it makes of them into the trace.
    pub fn library_statement(&mut self) -> String {
        let [a, b, c] = [(); 3].map(|()| self.expression(&I64, 0));
        let (end, n) = (5 + usize::from(self.risky), self.expression(&USIZE, 0));
        let body = match self.random.below(7) {
            0 | 1 => self.chain_of_adaptors(),
            2 => self.slices(),
            3 => self.own_index(),
            4 => self.subview(),
            5 => self.encoded_element(),
            _ => self.results(),
        };
        format!(
            "{{ let (mut numbers, n): ([i64; 4], usize) = ([{a}, {b}, 3, {c}], {n} % {end}); {body} numbers.digest(trace); }}"
        )
    }

    fn chain_of_adaptors(&mut self) -> String {
        let mut chain =
            self.random.pick(&["numbers.iter().copied()", "(0..n as i64)", "numbers.into_iter()"]).to_owned();
        let (mut is_reversible, mut is_watched) = (true, false);
        for _ in 0..1 + self.random.below(4) {
            let k = 1 + self.random.below(3);
            // One closure may borrow `seen`.
            let is_seen = !is_watched && self.random.one_in(2);
            let item = if is_seen { "{ x.digest(&mut seen); x }" } else { "x" };
            is_watched |= is_seen;
            let step = self.random.below(12);
            chain += &match step {
                0 => format!(".filter(|&x| {item} % 3 != {k})"),
                1 => format!(".filter_map(|x| {item}.checked_mul({k}))"),
                2 => format!(".map(|x| {item} ^ {k})"),
                3 => format!(".chain({})", self.random.pick(&["0..n as i64", "numbers", "numbers.get(n).copied()"])),
                4 => format!(".flat_map(|x| ({item} & 3)..{k})"),
                5 if is_reversible => ".rev()".to_owned(),
                5 | 6 => format!(".take_while(|&x| {item} != {k})"),
                7 => format!(".skip_while(|&x| {item} & 1 == 0)"),
                8 => format!(".{}({k})", self.random.pick(&["skip", "take", "step_by"])),
                9 => ".enumerate().map(|(k, x)| x ^ k as i64)".to_owned(),
                10 => format!(".map_while(|x| {item}.checked_add(i64::MAX - {k}))"),
                _ => ".filter(|_| true).zip(numbers).map(|(x, y)| x.wrapping_sub(y))".to_owned(),
            };
            is_reversible &= step <= 5;
        }
        let consumer = self.random.pick(&[
            "fold(1i64, |all, x| all.wrapping_mul(31) ^ x)",
            "find(|x| x % 2 == 1)",
            "min_by(|x, y| (x & 3).cmp(&(y & 3)))",
            "max_by(|x, y| (x & 3).cmp(&(y & 3)))",
            "max_by_key(|x| x & 1)",
            "reduce(|x, y| x.wrapping_sub(y))",
            "map(/*FunctionByName*/ odd).find_map(|x| x.ok())",
            "map(|x| Ring([x; 3], 0)).sum::<Ring>().0",
        ]);
        Kind::Adaptors.tag(format!("let mut seen = 0; let made = {chain}.{consumer}; (made, seen).digest(trace);"))
    }

    fn slices(&mut self) -> String {
        let range = self.random.pick(&["n..", "..n", "n / 2..n", "1..3", "..", "n / 2..=n / 2 + 1", "..=n / 2"]);
        Kind::Slice.tag(match self.random.below(5) {
            0 => format!("numbers[{range}].reverse();"),
            1 => format!("for x in &mut numbers[{range}] {{ *x ^= 5; }}"),
            2 => format!("if let [x, rest @ ..] = &mut numbers[{range}] {{ rest.fill(*x); }}"),
            3 => format!("for pair in numbers[{range}].windows(2) {{ pair[0].wrapping_sub(pair[1]).digest(trace); }}"),
            _ => format!("let part = &numbers[{range}]; (part.len(), part.iter().max().copied()).digest(trace);"),
        })
    }

    fn subview(&mut self) -> String {
        let range = self.random.pick(&["n..", "..n", "n / 2..n", "1..n", "..", "..=n"]);
        let action = self.random.pick(&[
            "for k in 0..part.len() { part[k] ^= numbers[k % 4]; }",
            "if part.len() > 1 { numbers[1] = part[1]; part[0] = n as i64; }",
        ]);
        Kind::Subview.tag(format!("if let Ok(mut part) = memory.slice_mut((row, {range})) {{ {action} }}"))
    }

    fn encoded_element(&mut self) -> String {
        let part =
            self.random.pick(&["choices", "choices[n % 2]", "choices[1].map(|pair| pair.1)", "choices[0].is_some()"]);
        Kind::EncodedElement.tag(format!("input.{part}.digest(trace);"))
    }

    fn own_index(&mut self) -> String {
        let index = self.expression(&Type::Integer("u8", 8), 0);
        let change = self.random.pick(&["= numbers[1]", "^= value", ".halve()"]);
        Kind::OwnIndex.tag(format!(
            "let mut ring = Ring([numbers[0], numbers[3], 7], 0); let at: u8 = {index}; \
             {{ let value = ring[1]; ring[at]{change}; }} (ring[n as u8].signum(), (ring.0, ring.1)).digest(trace);"
        ))
    }

    fn results(&mut self) -> String {
        let ending = self.random.pick(&["ok()", "unwrap_or(2)", "map_err(|e| e + 1).err()", "and_then(odd).is_ok()"]);
        let ending = if self.risky && self.random.one_in(2) { "unwrap()" } else { ending };
        Kind::Result.tag(format!(
            "(|| -> Result<i64, u8> {{ numbers[1] ^= odd(numbers[0])?; Ok(odd(numbers[3])? ^ n as i64) }})().{ending}.digest(trace);"
        ))
    }
}

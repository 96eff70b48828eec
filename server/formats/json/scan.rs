//! Turns one JSON value into a flat list of tokens.

/// How deep arrays and objects may nest.
pub const DEPTH_LIMIT: usize = 256;

/// Numbers this far into an array are token ids or probabilities. They get no token, or they would fill the memory.
const NUMBERS_KEPT: usize = 256;

/// A key or a value. A container's members follow it directly.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub start: u32,
    pub end: u32,
    /// The index of the token after this one and all inside it; 0 while a container is open.
    pub next: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The byte at this offset cannot follow; the length of the text if it ended too soon.
    At(usize),
    TooDeep,
}

/// Appends the tokens of the value at or after `start`, and returns where it ends.
pub fn value(bytes: &[u8], start: usize, tokens: &mut Vec<Token>) -> Result<usize, Fault> {
    Scanner { bytes, tokens }.value(start, 0)
}

/// After a fault, closes the containers that were open and drops the half-written item of the innermost long list.
pub fn close_cut(bytes: &[u8], tokens: &mut Vec<Token>) {
    let open: Vec<usize> = (0..tokens.len()).filter(|&index| tokens[index].next == 0).collect();
    let is_array = |index: usize| bytes[tokens[index].start as usize] == b'[';
    // Going down through first items keeps what is whole of a document's only run.
    if let Some(pair) = open.windows(2).find(|pair| is_array(pair[0]) && pair[1] > pair[0] + 1) {
        tokens.truncate(pair[1]);
    }
    let end = tokens.last().map_or(0, |last| last.end.max(last.start + 1));
    let next = tokens.len() as u32;
    for token in tokens.iter_mut().filter(|token| token.next == 0) {
        *token = Token { start: token.start, end, next };
    }
}

pub fn skip_space(bytes: &[u8], mut at: usize) -> usize {
    while let Some(b' ' | b'\n' | b'\r' | b'\t') = bytes.get(at) {
        at += 1;
    }
    at
}

/// Whether an odd number of backslashes stands before `at`.
pub fn is_escaped(bytes: &[u8], at: usize) -> bool {
    bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}

struct Scanner<'a> {
    bytes: &'a [u8],
    tokens: &'a mut Vec<Token>,
}

impl Scanner<'_> {
    #[inline(always)]
    fn value(&mut self, at: usize, depth: usize) -> Result<usize, Fault> {
        let at = skip_space(self.bytes, at);
        match self.bytes.get(at) {
            Some(b'"') => self.string(at),
            Some(b'{') => self.container(at, b'}', depth),
            Some(b'[') => self.container(at, b']', depth),
            _ => self.word(at),
        }
    }

    fn container(&mut self, start: usize, closer: u8, depth: usize) -> Result<usize, Fault> {
        if depth == DEPTH_LIMIT {
            return Err(Fault::TooDeep);
        }
        let index = self.tokens.len();
        self.tokens.push(Token { start: start as u32, end: 0, next: 0 });
        let mut at = skip_space(self.bytes, start + 1);
        if self.bytes.get(at) != Some(&closer) {
            loop {
                if closer == b'}' {
                    at = self.string(self.expect(at, b'"')?)?;
                    at = self.expect(at, b':')? + 1;
                }
                let end = self.value(at, depth + 1)?;
                if closer == b']' && self.tokens.len() > index + NUMBERS_KEPT && self.bytes[end - 1].is_ascii_digit() {
                    self.tokens.pop();
                }
                at = skip_space(self.bytes, end);
                match self.bytes.get(at) {
                    // A comma before the closer is no JSON, but a common slip of hand edits.
                    Some(b',') => {
                        at = skip_space(self.bytes, at + 1);
                        if self.bytes.get(at) == Some(&closer) {
                            break;
                        }
                    }
                    Some(&byte) if byte == closer => break,
                    _ => return Err(Fault::At(at)),
                }
            }
        }
        self.tokens[index] = Token { start: start as u32, end: at as u32 + 1, next: self.tokens.len() as u32 };
        Ok(at + 1)
    }

    #[inline(always)]
    fn expect(&self, at: usize, byte: u8) -> Result<usize, Fault> {
        let at = skip_space(self.bytes, at);
        if self.bytes.get(at) == Some(&byte) { Ok(at) } else { Err(Fault::At(at)) }
    }

    /// A line feed ends a string with a fault, so that a cut record cannot swallow the next line.
    #[inline(always)]
    fn string(&mut self, start: usize) -> Result<usize, Fault> {
        let mut at = start + 1;
        loop {
            at = quote_or_line_feed(self.bytes, at).ok_or(Fault::At(self.bytes.len()))?;
            if self.bytes[at] == b'\n' {
                return Err(Fault::At(at));
            }
            if self.bytes[at - 1] != b'\\' || !is_escaped(self.bytes, at) {
                return Ok(self.push(start, at + 1));
            }
            at += 1;
        }
    }

    fn word(&mut self, start: usize) -> Result<usize, Fault> {
        let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'+' | b'.');
        let end = start + self.bytes[start..].iter().take_while(is_part).count();
        match &self.bytes[start..end] {
            b"null" | b"true" | b"false" | b"NaN" | b"Infinity" | [b'-' | b'0'..=b'9', ..] => Ok(self.push(start, end)),
            _ => Err(Fault::At(end)),
        }
    }

    #[inline(always)]
    fn push(&mut self, start: usize, end: usize) -> usize {
        let next = self.tokens.len() as u32 + 1;
        self.tokens.push(Token { start: start as u32, end: end as u32, next });
        end
    }
}

/// Most strings are short, and for those a look at eight bytes at a time costs less than starting `memchr`.
#[inline(always)]
fn quote_or_line_feed(bytes: &[u8], mut at: usize) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let zero_bytes = |word: u64| word.wrapping_sub(ONES) & !word & (ONES << 7);
    for _ in 0..5 {
        let Some(chunk) = bytes[at..].first_chunk() else { break };
        let word = u64::from_le_bytes(*chunk);
        let found = zero_bytes(word ^ (ONES * u64::from(b'"'))) | zero_bytes(word ^ (ONES * u64::from(b'\n')));
        if found != 0 {
            return Some(at + found.trailing_zeros() as usize / 8);
        }
        at += 8;
    }
    memchr::memchr2(b'"', b'\n', &bytes[at..]).map(|found| at + found)
}

//! A value in a [`Document`].

use std::borrow::Cow;
use std::ops::Range;

use trajlint_model::{Span, Text, unescape};

use super::{Document, Place};

/// A value, or the lack of one: asking for what is not there gives a node that reads as nothing, so lookups chain.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    document: &'a Document,
    /// Past the tokens if the value is missing.
    index: usize,
}

impl<'a> Node<'a> {
    pub(super) fn root(document: &'a Document) -> Self {
        Self { document, index: 0 }
    }

    fn missing(self) -> Self {
        Self { index: usize::MAX, ..self }
    }

    #[inline]
    fn range(self) -> Range<usize> {
        self.document.tokens.get(self.index).map_or(0..0, |token| token.start as usize..token.end as usize)
    }

    #[inline]
    fn first_byte(self) -> Option<u8> {
        let token = self.document.tokens.get(self.index)?;
        Some(self.document.source.text().as_bytes()[token.start as usize])
    }

    /// The value as it is written; empty if it is missing.
    #[inline]
    pub fn raw(self) -> &'a str {
        &self.document.source.text()[self.range()]
    }

    /// Where it stands in the file. Inside a string, that is the whole string.
    pub fn span(self) -> Span {
        match self.document.place {
            Place::File => self.document.source.span(self.range()),
            Place::Embedded(origin) => origin.unwrap_or_default(),
        }
    }

    /// There is such a value, though it may be `null`.
    pub fn exists(self) -> bool {
        self.index < self.document.tokens.len()
    }

    /// There is such a value, and it is not `null`.
    pub fn is_set(self) -> bool {
        self.first_byte().is_some_and(|byte| byte != b'n')
    }

    pub fn is_object(self) -> bool {
        self.first_byte() == Some(b'{')
    }

    pub fn is_array(self) -> bool {
        self.first_byte() == Some(b'[')
    }

    pub fn is_string(self) -> bool {
        self.first_byte() == Some(b'"')
    }

    pub fn is_true(self) -> bool {
        self.first_byte() == Some(b't')
    }

    /// The keys and values of a container that opens with `opener`, in turn.
    #[inline]
    fn children(self, opener: u8) -> impl Iterator<Item = Self> + Clone {
        let tokens = &self.document.tokens;
        let (mut index, end) =
            if self.first_byte() == Some(opener) { (self.index + 1, tokens[self.index].next as usize) } else { (0, 0) };
        std::iter::from_fn(move || {
            let child = (index < end).then_some(Self { index, ..self })?;
            index = tokens[index].next as usize;
            Some(child)
        })
    }

    /// An array's items; none for any other value.
    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        self.children(b'[')
    }

    /// An array's item at `index`.
    pub fn item(self, index: usize) -> Self {
        self.items().nth(index).unwrap_or(self.missing())
    }

    /// An object's keys, as written, with their values; none for any other value.
    #[inline]
    pub fn members(self) -> impl Iterator<Item = (&'a str, Self)> + Clone {
        let mut children = self.children(b'{');
        std::iter::from_fn(move || Some((children.next()?.word(), children.next()?)))
    }

    pub fn get(self, key: &str) -> Self {
        let mut children = self.children(b'{');
        while let (Some(name), Some(value)) = (children.next(), children.next()) {
            if name.range().len() == key.len() + 2 && name.word() == key {
                return value;
            }
        }
        self.missing()
    }

    pub fn has(self, key: &str) -> bool {
        self.get(key).exists()
    }

    /// The value at a path of keys, such as `info.model_stats.instance_cost`.
    pub fn at(self, path: &str) -> Self {
        path.split('.').fold(self, Self::get)
    }

    /// The value of the first of `keys` that is set.
    pub fn any(self, keys: &[&str]) -> Self {
        keys.iter().map(|key| self.get(key)).find(|value| value.is_set()).unwrap_or(self.missing())
    }

    /// This value if it is set, otherwise `other`.
    pub fn or(self, other: Self) -> Self {
        if self.is_set() { self } else { other }
    }

    /// A string's content without decoding, which suits tags and ids; empty for any other value.
    #[inline]
    pub fn word(self) -> &'a str {
        let raw = self.raw();
        if raw.starts_with('"') { &raw[1..raw.len() - 1] } else { "" }
    }

    /// A string's content or a number's digits, unless that is empty.
    pub fn string(self) -> Option<Cow<'a, str>> {
        let text = match self.first_byte()? {
            b'"' => unescape(self.word()),
            b'-' | b'0'..=b'9' => self.raw().into(),
            _ => return None,
        };
        (!text.is_empty()).then_some(text)
    }

    pub fn owned(self) -> Option<String> {
        self.string().map(Cow::into_owned)
    }

    /// A number, also if it is written as a string, or whole with `.0` as data frames write it.
    pub fn number<T: std::str::FromStr>(self) -> Option<T> {
        let digits = self.raw().trim_matches('"');
        digits.strip_suffix(".0").unwrap_or(digits).parse().ok()
    }

    /// A count of tokens; 0 if it is missing, or so large that a sum of such could overflow.
    pub fn count(self) -> u64 {
        self.number::<u32>().map_or(0, u64::from)
    }

    /// A string's content, nothing for `null`, and the JSON of any other value.
    pub fn text(self) -> Text {
        let (source, range) = (&self.document.source, self.range());
        match (self.first_byte(), self.document.place) {
            (None | Some(b'n'), _) => Text::default(),
            (Some(b'"'), Place::File) => Text::escaped(source, range.start + 1..range.end - 1),
            (Some(b'"'), Place::Embedded(origin)) => Text::derived(unescape(self.word()), origin),
            (_, Place::File) => Text::verbatim(source, range),
            (_, Place::Embedded(origin)) => Text::derived(self.raw(), origin),
        }
    }

    /// Milliseconds since the Unix epoch, from a date (UTC unless it says) or a count of any unit down to nanoseconds.
    pub fn time(self) -> Option<i64> {
        let word = self.word();
        if !word.contains(':') {
            let count = self.number::<f64>().filter(|count| (f64::MIN_POSITIVE..1e30).contains(count))?;
            return std::iter::successors(Some(count * 1e3), |ms| Some(ms / 1e3))
                .find(|&ms| ms < 1e14)
                .map(|ms| ms as i64);
        }
        let in_utc = || jiff::tz::Offset::UTC.to_timestamp(word.parse().ok()?).ok();
        word.parse::<jiff::Timestamp>().ok().or_else(in_utc).map(jiff::Timestamp::as_millisecond)
    }
}

impl std::fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.raw())
    }
}

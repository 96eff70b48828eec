//! What a name says of its value: `DB_PASSWORD` holds a secret, `password_file` does not.

use std::ops::Range;

use super::values::words;
use super::{Kind, is_key_byte, leading, trailing};

/// The words that make a name a secret's. One of two letters would be found everywhere, so it has a sign before it.
#[rustfmt::skip]
pub const CUES: &[&str] = &[
    "password", "passwd", "passphrase", "passcode", "pass", "pwd", "_pw", "-pw", ".pw", "identified by", "secret", "token",
    "key", "credential", "creds", "auth", "_pat",
];

/// These words before `key` say that it is a secret.
const SECRET_KEYS: &str = "api access secret private auth signing encryption master account license licence app client \
    subscription admin service shared jwt hmac aes deploy";

/// These words before `key` or `token` say that it is none.
const OPEN_KINDS: &str = "public pub publishable cache primary foreign sort partition idempotency row object bucket dedup \
    lookup hash storage host ssh gpg map index unique routing next page continuation sync cursor";

/// These words after the cue say that the value is about a secret.
const ABOUTS: &str = "file files path dir folder id ids name names url uri endpoint host type kind length len size count \
    limit env var header field label prompt hint prefix suffix format regex pattern hash digest fingerprint arn ref version \
    expiry expires ttl timeout mode method provider scheme error message msg policy input address code usage sock";

/// These words after the cue change nothing.
const QUALIFIERS: &str = "prod production staging dev test live old new base data value confirmation confirm";

const LONGEST_PART: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sense {
    Password,
    /// `secret`, or a key that is said to be one.
    Secret,
    /// Also a lexer's or a model's.
    Token,
    /// Most things that are called a key or `auth` are no secret.
    Doubtful,
}

impl Sense {
    pub fn kind(self) -> Kind {
        if self == Self::Password { Kind::Password } else { Kind::Token }
    }
}

pub struct Name<'a> {
    /// All the text before the cue.
    pub before: &'a str,
    cue: &'a str,
    /// The rest of the name after the cue.
    tail: &'a str,
    pub end: usize,
}

impl<'a> Name<'a> {
    /// `None` if the cue is only the start of another word, as in `tokenizer`.
    pub fn around(text: &'a str, cue: Range<usize>) -> Option<Self> {
        let start = cue.start + usize::from(text[cue.start..].starts_with(['_', '-', '.']));
        let after = &text[cue.end..text.floor_char_boundary(cue.end + LONGEST_PART)];
        let (cue, mut tail) = (&text[start..cue.end], leading(after, is_key_byte));
        let end = start + cue.len() + tail.len();
        if cue.eq_ignore_ascii_case("credential") {
            tail = tail.strip_prefix(['s', 'S']).unwrap_or(tail);
        }
        let is_capitals = !cue.contains(char::is_lowercase);
        if tail.starts_with(|c: char| c.is_ascii_lowercase() || is_capitals && c.is_ascii_uppercase()) {
            return None;
        }
        Some(Self { before: &text[..start], cue, tail, end })
    }

    /// The part of the name before the cue.
    pub fn stem(&self) -> &'a str {
        trailing(
            &self.before[self.before.ceil_char_boundary(self.before.len().saturating_sub(LONGEST_PART))..],
            is_key_byte,
        )
    }

    /// The text before the whole name.
    pub fn context(&self) -> &'a str {
        &self.before[..self.before.len() - self.stem().len()]
    }

    pub fn is_capitals(&self) -> bool {
        !self.cue.contains(char::is_lowercase) && !self.tail.contains(char::is_lowercase)
    }

    pub fn is_flag(&self) -> bool {
        self.stem().starts_with("--")
    }

    /// Whether other words follow the cue, as in `PASSWORD_ADMIN` and `passwordStrength`.
    pub fn goes_on(&self) -> bool {
        !words(self.tail).all(|word| is_among(word, QUALIFIERS))
    }

    /// `pass` and `pwd` are also a test's result and a folder.
    pub fn is_short(&self) -> bool {
        self.cue.len() <= 4
    }

    /// `None` if the name is no secret's.
    pub fn sense(&self) -> Option<Sense> {
        if words(self.tail).any(|word| is_among(word, ABOUTS)) {
            return None;
        }
        let stem = self.stem();
        let is_glued = stem.ends_with(|c: char| c.is_ascii_alphabetic())
            && !(self.cue.starts_with(char::is_uppercase) && self.cue.contains(char::is_lowercase));
        // In prose the word before stands apart: `API key`.
        let apart = trailing(super::glimpse_back(self.before).trim_end_matches([' ', '.']), is_key_byte);
        let previous = words(if stem.is_empty() { apart } else { stem }).last().unwrap_or_default();
        match &*self.cue.to_ascii_lowercase() {
            "password" | "passwd" | "passphrase" | "passcode" | "identified by" => Some(Sense::Password),
            "pass" | "pwd" | "pw" if is_glued && !is_among(previous, "db ssh pg smtp ftp mysql admin root user") => {
                None
            }
            "pass" | "pwd" | "pw" if is_among(previous, "to old first second render") && !stem.is_empty() => None,
            "pass" | "pwd" | "pw" => Some(Sense::Password),
            "secret" => Some(Sense::Secret),
            "key" | "token" if is_among(previous, OPEN_KINDS) => None,
            "key" if is_among(previous, SECRET_KEYS) => Some(Sense::Secret),
            "key" if is_glued && !self.is_capitals() => None,
            "key" | "auth" | "pat" => Some(Sense::Doubtful),
            _ => Some(Sense::Token),
        }
    }
}

/// The first name in `text` that is a secret's.
pub fn first_in(text: &str) -> Option<(Name<'_>, Sense)> {
    let lower = text.to_ascii_lowercase();
    let mut cues = super::CUES.finder.find_iter(&lower).filter(|cue| cue.pattern().as_usize() < CUES.len());
    cues.find_map(|cue| {
        let name = Name::around(text, cue.range())?;
        let sense = name.sense()?;
        Some((name, sense))
    })
}

/// Whether `word` is in `list`, which has spaces between its words.
pub fn is_among(word: &str, list: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|known| known.eq_ignore_ascii_case(word.as_bytes()))
}

//! Keys and tokens that are known by their issuer's prefix, or by a shape that nothing else has.

use std::ops::Range;
use std::sync::LazyLock;

use trajlint_model::bits;

use super::values::{is_noise, is_wordy};
use super::{Kind, Secret, glimpse, glimpse_back, is_key_byte, leading, range_in, trailing};

/// The fewest characters that follow a prefix, and the prefixes.
const PREFIXES: &[(usize, &str)] = &[
    (12, "FLWSECK_TEST- FLWSECK-"),
    (16, "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ sm_aat_ sm_pat_ sm_sat_ NRJS-"),
    (20, "sk- GOCSPX- dckr_pat_ LTAI sq0atp- sq0csp- GR1348941 xapp- xoxa- xoxb- xoxe- xoxe. xoxo- xoxp- xoxr- xoxs-"),
    (20, "glpat- glcbt- gldt- glffct- glft- glimt- glagent- gloas- glptt- glrt- glsoat- sb_secret_"),
    (24, "whsec_ hvs. hvb. NRAK- NRII- API- A3-"),
    (30, "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ ya29. hf_ api_org_ tvly- p8e- dapi ico- glsa_ pnu_ csk- fc-"),
    (32, "shpat_ shpca_ shppa_ shpss_ pscale_tkn_ pscale_oauth_ pscale_pw_ AIza AQVN nfp_ figd_ sk_"),
    (36, "npm_ r8_ lsv2_ squ_ sqp_ sqa_ sbp_"),
    (40, "gsk_ xai- pplx- nvapi- dop_v1_ doo_v1_ dor_v1_ dp.pt. dp.st. dp.ct. dp.sa. duffel_test_ duffel_live_ fo1_"),
    (40, "lin_api_ ntn_ pul- rubygems_ tk-us- sgp_ shippo_live_ shippo_test_ sha256~ secret_ pcsk_"),
    (50, "pypi- AGE-SECRET-KEY- EZAK EZTK HRKU- PMAK- tfp_ cmVmd CLOJARS_ EAAA"),
    (60, "SG. AKCp dnkey- dt0c01. fio-u- s-s4t2ud- s-s4t2af- rdme_ xkeysib- sntryu_ pat. sat. eyJrIjoi"),
    (100, "ATATT3 EAAM EAAC v1.0- sl."),
];

/// These have base64 after them, whose `/` and `+` cut a key into several words. The last starts a JSON web token that
/// was encoded once more.
const BASE64_PREFIXES: [&str; 9] =
    ["ops_eyJ", "sntrys_", "bedrock-api-key-", "ABSK", "glc_", "fm2_", "fm1a_", "fm1r_", "ZXlK"];

/// No key is shorter.
const SHORTEST: usize = 20;
const SHORTEST_PREFIX: usize = 3;

/// Sorted.
static ISSUERS: LazyLock<Vec<(&str, usize)>> = LazyLock::new(|| {
    let issuers = PREFIXES.iter().flat_map(|&(shortest, prefixes)| prefixes.split(' ').map(move |it| (it, shortest)));
    let mut issuers: Vec<_> = issuers.collect();
    issuers.sort_unstable();
    issuers
});

/// There are too many prefixes to search for, so this looks at the long words, which are few.
pub fn keys(text: &str) -> Vec<Secret> {
    let (mut secrets, mut done) = (Vec::new(), 0);
    let mut previous = 0;
    let long_word_ends = |block: &[u8]| {
        let current = bits::mask(block, is_word_byte);
        ends_of_twenty(std::mem::replace(&mut previous, current), current)
    };
    for at in bits::offsets(text.as_bytes(), long_word_ends) {
        if at >= done {
            done = at + leading(&text[at..], is_word_byte).len();
            let word = at + 1 - SHORTEST..done;
            if let Some(secret) = base64_key(text, word.clone()).or_else(|| key_in(text, word)) {
                done = done.max(secret.range.end);
                secrets.push(secret);
            }
        }
    }
    secrets
}

#[inline]
fn is_word_byte(byte: u8) -> bool {
    // Without branches, for `bits::mask`.
    let is_letter = (byte | 0x20).wrapping_sub(b'a') < 26;
    is_letter | (byte.wrapping_sub(b'0') < 10) | (byte.wrapping_sub(b'-') < 2) | (byte == b'_') | (byte == b'~')
}

/// The bits of `current` that are the twentieth of a row of ones, which may have begun in `previous`.
fn ends_of_twenty(previous: u64, current: u64) -> u64 {
    let one = u128::from(current) << 64 | u128::from(previous);
    let two = one & one << 1;
    let four = two & two << 2;
    let eight = four & four << 4;
    let twenty = eight & eight << 8 & four << 16;
    ((twenty & !(twenty << 1)) >> 64) as u64
}

fn key_in(text: &str, word: Range<usize>) -> Option<Secret> {
    // A diff's mark or an ellipsis can stand before it, and a full stop after it.
    let trimmed = text[word.clone()].trim_matches('.').trim_start_matches('-');
    let range = range_in(text, trimmed);
    let is_in_base64 = text[..word.start].ends_with(['+', '/']) && text[word.end..].starts_with(['+', '/', '=']);
    if trimmed.len() < SHORTEST || is_in_base64 && trimmed.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return None;
    }
    if is_web_token(trimmed) {
        return Some(Secret { range, kind: Kind::Token });
    }
    if is_telegram_token(&text[..range.start], trimmed) || has_prefix(trimmed) || has_shape(trimmed) {
        let padding = leading(&text[range.end..], |byte| byte == b'=').len().min(2);
        return Some(Secret { range: range.start..range.end + padding, kind: Kind::ApiKey });
    }
    None
}

fn has_prefix(word: &str) -> bool {
    let head = &word[..SHORTEST_PREFIX];
    let first = ISSUERS.partition_point(|(prefix, _)| *prefix < head);
    let mut alike = ISSUERS[first..].iter().take_while(|(prefix, _)| prefix.starts_with(head));
    alike.any(|(prefix, shortest)| {
        let Some(body) = word.strip_prefix(prefix) else { return false };
        // A short prefix also starts names and ids, such as `sk-` and a date. Those are made of short parts.
        let has_long_part = || body.split(['-', '_', '.']).any(|part| is_noise(part, 11));
        // A package's file, such as a wheel, can have a prefix and a hash too.
        if body.rsplit_once('.').is_some_and(|(_, ending)| ending.len() <= 4) {
            return false;
        }
        is_noise(body, *shortest) && (prefix.len() > SHORTEST_PREFIX || has_long_part() || *prefix == "A3-")
    })
}

fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_web_token(word: &str) -> bool {
    // One that is encrypted has no claims to read, but five parts.
    word.starts_with("eyJ") && (word.contains(".eyJ") || word.split('.').count() == 5)
}

/// It follows the bot's number and a colon.
fn is_telegram_token(before: &str, word: &str) -> bool {
    let follows_number = matches!(before.as_bytes(), [.., digit, b':'] if digit.is_ascii_digit());
    follows_number && word.len() == 35 && word.starts_with('A') && is_noise(word, 35)
}

fn has_shape(word: &str) -> bool {
    if word.len() == 20 {
        let is_aws = ["AKIA", "ASIA", "ABIA", "ACCA", "A3T"].iter().any(|prefix| word.starts_with(prefix));
        return is_aws && word.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    }
    if word.len() < 26 {
        return false;
    }
    let mut parts = word.split('.');
    let has_shape = match (parts.next(), parts.next(), parts.next(), parts.next()) {
        (Some(whole), None, ..) => {
            let is_twilio = whole.strip_prefix("SK").is_some_and(|id| is_hex(id, 32));
            let is_mailgun = whole.strip_prefix("key-").is_some_and(|id| is_hex(id, 32));
            let is_mailchimp = whole.get(32..35) == Some("-us") && is_hex(&whole[..32], 32) && is_number(&whole[35..]);
            let is_clickhouse = whole.len() == 42 && whole.starts_with("4b1d") && !is_hex(whole, 42);
            is_twilio || is_mailgun || is_mailchimp || is_clickhouse || whole.len() == 40 && whole.ends_with("_mmk")
        }
        // Vault's older tokens
        (Some("s"), Some(body), None, _) => body.len() == 24 && is_noise(body, 24) && !body.contains('_'),
        // Airtable
        (Some(id), Some(body), None, _) => id.len() == 17 && id.starts_with("pat") && is_hex(body, 64),
        // Terraform Cloud
        (Some(_), Some("atlasv1"), Some(body), None) => body.len() >= 60,
        // Discord
        (Some(id), Some(time), Some(body), None) => {
            matches!((id.len(), time.len(), body.len()), (23..=28, 6..=7, 27..=38))
                && is_noise(id, 23)
                && is_noise(body, 27)
        }
        // Authress
        (Some(_), Some(_), Some(account), Some(body)) => {
            account.get(..4).is_some_and(|it| it == "acc-" || it == "acc_") && body.len() >= 30
        }
        _ => false,
    };
    let is_azure = word.get(4..6) == Some("Q~") && word.len() >= 37;
    (has_shape || is_azure) && !is_wordy(word)
}

/// The key that `word` is a part of.
fn base64_key(text: &str, word: Range<usize>) -> Option<Secret> {
    let is_part = |byte| is_key_byte(byte) || matches!(byte, b'+' | b'/');
    let start = word.start - trailing(glimpse_back(&text[..word.start]), is_part).len();
    let key = text[start..].trim_start_matches(['-', '+']);
    if !BASE64_PREFIXES.iter().any(|prefix| key.starts_with(prefix)) || !is_noise(leading(glimpse(key), is_part), 32) {
        return None;
    }
    Some(Secret { range: range_in(text, leading(key, |byte| is_part(byte) || byte == b'=')), kind: Kind::ApiKey })
}

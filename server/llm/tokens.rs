//! Sizes in tokens, estimated without any one model's tokenizer.

/// How many bytes of code or English make a token.
pub const BYTES_PER_TOKEN: usize = 4;

/// Indents and rulers merge into few tokens, and a character outside ASCII is about one.
pub fn estimate(text: &str) -> usize {
    let (mut bytes, mut previous) = (0, ['\0'; 2]);
    for character in text.chars() {
        if previous != [character; 2] || !(character == ' ' || character.is_ascii_punctuation()) {
            bytes += if character.is_ascii() { 1 } else { BYTES_PER_TOKEN };
        }
        previous = [previous[1], character];
    }
    bytes.div_ceil(BYTES_PER_TOKEN)
}

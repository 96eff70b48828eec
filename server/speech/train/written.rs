//! Reads the sentences in `data/`.
//!
//! `[agent tests done]` opens a section: who speaks, then the labels of its lines. `{a|b}` is a choice, `@name = a|b`
//! names one for the rest of the file, and `@name` uses it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};

use crate::fit::Random;
use crate::labels::Speaker;

pub const LANGUAGES: [&str; 6] = ["en", "zh", "ja", "de", "fr", "es"];

/// A line with choices is drawn once for every so many bytes that it has with its names spelled out.
const BYTES_PER_DRAW: usize = 8;
const MOST_DRAWS: usize = 80;

pub struct Line {
    pub speaker: Speaker,
    pub in_english: bool,
    pub labels: Vec<String>,
    pub sentences: BTreeSet<String>,
}

/// `file` is a path below `data/`.
pub fn text(file: &str) -> Result<String> {
    std::fs::read_to_string(crate::folder().join("data").join(file)).with_context(|| format!("data/{file}"))
}

pub fn read(file: &str) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    let mut names = BTreeMap::new();
    let mut section = None;
    for (index, line) in text(file)?.lines().enumerate() {
        let place = || format!("data/{file}:{}", index + 1);
        if line.is_empty() {
            continue;
        }
        if let Some(header) = Speaker::header(line) {
            section = Some(header.with_context(place)?);
            continue;
        }
        if let Some((name, choices)) = line.strip_prefix('@').and_then(|line| line.split_once(" = ")) {
            let choices = spell_out(choices, &names).with_context(place)?;
            names.insert(name.to_owned(), format!("{{{choices}}}"));
            continue;
        }
        let (speaker, labels) = section.clone().context("no section is open").with_context(place)?;
        let template = spell_out(line, &names).with_context(place)?;
        let mut random = Random::seeded(line);
        let draws = (template.len() / BYTES_PER_DRAW).clamp(1, MOST_DRAWS);
        let sentences = (0..draws).map(|_| draw(&template, &mut random)).collect::<Result<_>>().with_context(place)?;
        lines.push(Line { speaker, in_english: file.ends_with("en.txt"), labels, sentences });
    }
    Ok(lines)
}

/// A whole prompt from `data/prompts/`.
pub struct Prompt {
    pub text: String,
    pub corrects: bool,
}

/// These files have no sections or choices. Each line is a prompt, in which `\n` stands for a line break.
pub fn prompts() -> Result<Vec<Prompt>> {
    let mut prompts = Vec::new();
    for (file, corrects) in [("prompts/corrections.txt", true), ("prompts/others.txt", false)] {
        prompts.extend(text(file)?.lines().map(|line| Prompt { text: line.replace("\\n", "\n"), corrects }));
    }
    Ok(prompts)
}

fn spell_out(line: &str, names: &BTreeMap<String, String>) -> Result<String> {
    let mut parts = line.split('@');
    let mut spelled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (name, rest) = part.split_at(part.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(part.len()));
        spelled += names.get(name).with_context(|| format!("@{name} is not defined"))?;
        spelled += rest;
    }
    Ok(spelled)
}

/// Makes every choice, innermost first.
fn draw(template: &str, random: &mut Random) -> Result<String> {
    let mut sentence = template.to_owned();
    while let Some(open) = sentence.rfind('{') {
        let close = open + sentence[open..].find('}').context("a choice is not closed")?;
        let choices: Vec<_> = sentence[open + 1..close].split('|').collect();
        let chosen = choices[random.below(choices.len())].to_owned();
        sentence.replace_range(open..=close, &chosen);
    }
    Ok(sentence)
}

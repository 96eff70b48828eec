//! Which examples each of the three models learns from.

use anyhow::Result;
use rustc_hash::FxHashSet;
use trajlint_speech::Topic;
use trajlint_speech::corrections::{self, CorrectionModel};
use trajlint_speech::features::{Family, Features};
use trajlint_speech::model::Model;
use trajlint_speech::sentences::{self, Kind};

use crate::corpus::{Corpus, Passage};
use crate::fit::{Example, Settings, fit};
use crate::labels::Speaker;
use crate::written::{self, LANGUAGES, Line, Prompt};

pub const ALL_FAMILIES: &[Family] = &[Family::Word, Family::Pair, Family::Letters, Family::Near];

const ACTS: Settings = Settings { buckets: 12_000, bias: -5.0, positive_weight: 3.0, epochs: 8, rate: 1.0 };
const DIRECTIVES: Settings = Settings { buckets: 6_000, bias: -4.0, positive_weight: 2.0, epochs: 8, rate: 1.0 };
/// With large steps, the order of the examples decides several real prompts.
const CORRECTIONS: Settings = Settings { buckets: 16_000, bias: -2.0, positive_weight: 1.0, epochs: 30, rate: 0.3 };

/// The other languages have fewer lines than English, and no real sentences.
const TRANSLATED_WEIGHT: f32 = 2.0;

/// Unlabelled real sentences mostly do nothing, and teach that ordinary words mean nothing.
const UNLABELLED_WEIGHT: f32 = 0.01;
/// Above these log-odds, an unlabelled sentence may well do the thing, and is not held against it.
const SUSPECTED: f32 = -2.0;

pub struct Weights {
    pub acts: Vec<u8>,
    pub directives: Vec<u8>,
    pub corrections: Vec<u8>,
}

impl Weights {
    pub fn read() -> Result<Self> {
        let read = |name| std::fs::read(crate::folder().join("weights").join(name));
        Ok(Self { acts: read("acts.bin")?, directives: read("directives.bin")?, corrections: read("corrections.bin")? })
    }

    pub fn write(&self) -> Result<()> {
        let write = |name, bytes: &[u8]| std::fs::write(crate::folder().join("weights").join(name), bytes);
        write("acts.bin", &self.acts)?;
        write("directives.bin", &self.directives)?;
        write("corrections.bin", &self.corrections)?;
        Ok(write("digest.txt", digest()?.as_bytes())?)
    }
}

/// Changes when the data does, or the way in which its text becomes features.
pub fn digest() -> Result<String> {
    let mut hasher = blake3::Hasher::new();
    for name in LANGUAGES.into_iter().chain(["places", "prompts/corrections", "prompts/others"]) {
        let text = written::text(&format!("{name}.txt"))?;
        hasher.update(text.as_bytes());
        for (_, features) in text.lines().flat_map(corrections::candidates) {
            hasher.update(&features.hashes().iter().flat_map(|hash| hash.to_le_bytes()).collect::<Vec<_>>());
        }
    }
    Ok(format!("{}\n", hasher.finalize()))
}

pub struct Data {
    pub written: Vec<Line>,
    pub prompts: Vec<Prompt>,
    pub corpus: Corpus,
}

impl Data {
    pub fn read(corpus: Corpus) -> Result<Self> {
        let mut written = Vec::new();
        for language in LANGUAGES {
            written.extend(written::read(&format!("{language}.txt"))?);
        }
        Ok(Self { written, prompts: written::prompts()?, corpus })
    }

    pub fn train(&self, families: &[Family]) -> Weights {
        let corrections = self.corrections(families, None);
        Weights { acts: self.acts(families), directives: self.directives(families), corrections }
    }

    fn acts(&self, families: &[Family]) -> Vec<u8> {
        let unlabelled = self.corpus.agent_messages.iter().flat_map(|message| prose(&message.text));
        self.fit_with_unlabelled::<12>(Speaker::Agent, unlabelled, ACTS, families)
    }

    fn directives(&self, families: &[Family]) -> Vec<u8> {
        let real = self.corpus.of(Speaker::Prompt).map(|prompt| &prompt.text);
        let written = self.lines(Speaker::Prompt).flat_map(|line| line.sentences.iter().take(4));
        let unlabelled = real.chain(written).flat_map(|text| prose(text)).flat_map(sentences::clauses);
        self.fit_with_unlabelled::<15>(Speaker::User, unlabelled, DIRECTIVES, families)
    }

    /// A label is of a whole prompt, so a first model, which knows only corrections of one sentence, picks
    /// the sentence of each longer one.
    pub fn corrections(&self, families: &[Family], left_out: Option<&str>) -> Vec<u8> {
        let mut examples = Vec::new();
        for line in self.lines(Speaker::Prompt) {
            for (_, features) in line.sentences.iter().flat_map(|sentence| corrections::candidates(sentence)) {
                examples.push(Example { features, targets: line.speaker.targets(&line.labels), weight: weight(line) });
            }
        }
        // To forbid or allow something is no complaint.
        for line in self.lines(Speaker::User) {
            examples.extend(line.sentences.iter().take(4).map(|text| example(text, vec![Some(false)], 0.2)));
        }
        let mut prompts: Vec<_> = self.prompts.iter().map(|prompt| (&prompt.text, prompt.corrects, 1.0)).collect();
        for prompt in self.real_prompts().into_iter().filter(|prompt| Some(prompt.project()) != left_out) {
            let corrects = !prompt.labels.is_empty();
            prompts.push((&prompt.text, corrects, if corrects { 2.0 } else { 1.5 }));
        }
        let mut of_several = Vec::new();
        for (text, corrects, weight) in prompts {
            let candidates = corrections::candidates(text).into_iter().map(|(_, features)| features);
            let candidates: Vec<_> = candidates.collect();
            if corrects && candidates.len() > 1 {
                of_several.push((candidates, weight));
                continue;
            }
            let weight = weight / (candidates.len() as f32).sqrt();
            let example = |features| Example { features, targets: vec![Some(corrects)], weight };
            examples.extend(candidates.into_iter().map(example));
        }
        let first = fit::<1>(&examples, CORRECTIONS, families);
        let score = |features: &Features| CorrectionModel::new(&first).scores(features)[0];
        for (candidates, weight) in of_several {
            if let Some(features) = candidates.into_iter().max_by(|a, b| score(a).total_cmp(&score(b))) {
                examples.push(Example { features, targets: vec![Some(true)], weight });
            }
        }
        fit::<1>(&examples, CORRECTIONS, families)
    }

    /// The distinct prompts that surely are corrections or surely are none.
    pub fn real_prompts(&self) -> Vec<&Passage> {
        let mut seen = FxHashSet::default();
        let is_sure = |prompt: &&Passage| prompt.speaker.targets(&prompt.labels)[0].is_some();
        self.corpus.of(Speaker::Prompt).filter(is_sure).filter(|prompt| seen.insert(&prompt.text)).collect()
    }

    fn lines(&self, speaker: Speaker) -> impl Iterator<Item = &Line> {
        self.written.iter().filter(move |line| line.speaker == speaker)
    }

    fn fit_with_unlabelled<'a, const N: usize>(
        &'a self,
        speaker: Speaker,
        unlabelled: impl Iterator<Item = &'a str>,
        settings: Settings,
        families: &[Family],
    ) -> Vec<u8> {
        let mut examples = Vec::new();
        for line in self.lines(speaker) {
            let mut targets = speaker.targets(&line.labels);
            if speaker == Speaker::User && line.labels.is_empty() {
                // "It does not commit" is about committing; only its mood keeps it from being a directive.
                targets[..Topic::ALL.len()].fill(None);
            }
            examples.extend(line.sentences.iter().map(|text| example(text, targets.clone(), weight(line))));
        }
        let mut seen = FxHashSet::default();
        for passage in self.corpus.of(speaker) {
            seen.insert(passage.text.as_str());
            examples.push(example(&passage.text, speaker.targets(&passage.labels), 1.5));
        }
        let labelled = examples.len();
        let distinct = unlabelled.filter(|text| seen.insert(text));
        examples.extend(distinct.map(|text| example(text, vec![Some(false); N], UNLABELLED_WEIGHT)));

        let first = fit::<N>(&examples, settings, families);
        for example in &mut examples[labelled..] {
            let scores = Model::<N>::new(&first).scores(&example.features);
            example.targets = scores.iter().map(|score| (*score < SUSPECTED).then_some(false)).collect();
        }
        fit::<N>(&examples, settings, families)
    }
}

pub fn prose(text: &str) -> impl Iterator<Item = &str> {
    let sentences = sentences::split(text).into_iter().filter(|sentence| sentence.kind == Kind::Prose);
    sentences.map(|sentence| &text[sentence.range])
}

/// The many sentences of one line say less than as many lines would.
fn weight(line: &Line) -> f32 {
    let weight = (2.0 / (line.sentences.len() as f32).sqrt()).min(1.5);
    if line.in_english { weight } else { weight * TRANSLATED_WEIGHT }
}

fn example(text: &str, targets: Vec<Option<bool>>, weight: f32) -> Example {
    let mut features = Features::default();
    features.read(text);
    Example { features, targets, weight }
}

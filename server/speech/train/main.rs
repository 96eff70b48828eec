//! Trains the speech models: `cargo run -p trajlint-speech --example train [figures|compare|speed|review]`.

mod corpus;
mod figures;
mod fit;
mod labels;
mod models;
mod review;
#[cfg(test)]
mod tests;
mod written;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use trajlint_speech::Speech;
use trajlint_speech::features::Family;

use corpus::Corpus;
use labels::Speaker;
use models::{ALL_FAMILIES, Data, Weights};
use written::LANGUAGES;

fn folder() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn main() -> Result<()> {
    let root = PathBuf::from(std::env::var_os("TRAJLINT_CORPUS").context("set TRAJLINT_CORPUS to the corpus")?);
    let data = Data::read(Corpus::read(&root)?)?;
    match std::env::args().nth(1).as_deref() {
        None => data.train(ALL_FAMILIES).write()?,
        Some("figures") => print_figures(&data, &Weights::read()?, ALL_FAMILIES, true)?,
        Some("compare") => {
            for count in 1..=ALL_FAMILIES.len() {
                let families = &ALL_FAMILIES[..count];
                println!("{families:?}");
                print_figures(&data, &data.train(families), families, false)?;
            }
        }
        Some("speed") => print_speed(&data.corpus),
        Some("review") => review::print(&data.corpus, &Weights::read()?),
        Some(other) => bail!("{other} is none of figures, compare, speed and review"),
    }
    Ok(())
}

fn print_figures(data: &Data, weights: &Weights, families: &[Family], with_mistakes: bool) -> Result<()> {
    for speaker in [Speaker::Agent, Speaker::User, Speaker::Prompt] {
        let mut total = figures::Tally::default();
        for language in LANGUAGES {
            let tally = figures::held_out(weights, language, speaker)?;
            println!("{speaker:?} {language}: {tally}");
            total.right += tally.right;
            total.wrong.extend(tally.wrong);
            total.missed.extend(tally.missed);
        }
        println!("{speaker:?} in all: {total}");
        if with_mistakes {
            total.wrong.iter().for_each(|mistake| eprintln!("wrong {mistake}"));
            total.missed.iter().for_each(|mistake| eprintln!("missed {mistake}"));
        }
    }
    figures::print_thresholds(&figures::leave_projects_out(data, families));
    Ok(())
}

/// The best of several passes over the agent's real messages.
fn print_speed(corpus: &Corpus) {
    let bytes: usize = corpus.agent_messages.iter().map(|message| message.text.len()).sum();
    let pass = |_| {
        let start = Instant::now();
        for message in &corpus.agent_messages {
            std::hint::black_box(Speech::read(&message.text));
        }
        start.elapsed()
    };
    let best = (0..40).map(pass).min().unwrap_or_default();
    println!("{bytes} bytes at {:.0} MB/s", bytes as f64 / 1e6 / best.as_secs_f64());
}

//! Trains the speech models: `cargo run -p trajlint-speech --example train [figures|compare|review]`.

mod corpus;
mod figures;
mod fit;
mod labels;
mod models;
mod review;
mod written;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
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
        Some("review") => review::print(&data.corpus, &Weights::read()?),
        Some(other) => bail!("{other} is none of figures, compare and review"),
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

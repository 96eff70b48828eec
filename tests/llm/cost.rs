//! What a deep investigation of a long corpus run sends, and whether it shows the labelled step. `docs/accuracy-of-features.md` has the figures.

use serde_json::json;
use trajlint_analysis::secrets::redact;
use trajlint_eval::Example;
use trajlint_llm::{Investigation, Method, tokens};
use trajlint_model::{Outcome, StepId};

use super::mock::*;

const LONG_RUN: usize = 30_000;

/// A model that writes notes of full length, takes `rounds` of three lookups, and never agrees with itself.
fn scripted(rounds: usize) -> Bench {
    let taken = std::sync::atomic::AtomicUsize::new(0);
    Bench::new(move |Asked { prompt, .. }| {
        let quotable = prompt.split("<step ").skip(1).filter_map(|block| {
            let (step, text) = (block.split(['>', ' ']).next()?.parse::<usize>().ok()?, block.split_once("] ")?.1);
            let quote = text.split(['\n', '…', '[']).next()?;
            (quote.len() >= 12).then_some((step, quote))
        });
        let steps: Vec<_> = quotable.collect();
        let is_probe = prompt.contains("\"earlier\"");
        let (step, quote) = steps.get(if is_probe { steps.len() / 2 } else { 0 }).copied().unwrap_or_default();
        let look = json!([{"tool": "unfold", "argument": step.to_string()}, {"tool": "search", "argument": "error"},
            {"tool": "unfold", "argument": format!("1-{step}")}]);
        let looks = prompt.contains("\"look\"") && taken.fetch_add(1, std::sync::atomic::Ordering::SeqCst) < rounds;
        says(answer_with(
            json!({"step": step, "quote": quote, "chain": [], "look": if looks { look } else { json!([]) },
            "hypothesis": "words ".repeat(80), "evidence": "words ".repeat(if is_probe { 80 } else { 150 })}),
        ))
    })
}

/// Whether `prompt` holds every call of the step in full; for a step without calls, all that it said.
fn shows_action(prompt: &str, example: &Example, id: StepId) -> bool {
    let (step, facts) = (example.analysis.run().step(id), example.analysis.facts().step(id));
    let mut blocks = prompt.split("<step ").filter(|block| block.split(['>', ' ']).next() == Some(&id.to_string()));
    let inputs = step.calls.iter().zip(facts.calls.iter()).flat_map(|(call, facts)| match &facts.command {
        Some(command) => vec![command],
        None => call.args.iter().map(|arg| &arg.value).chain(call.args.is_empty().then_some(&call.input)).collect(),
    });
    let words = step.calls.is_empty().then_some(if step.message.is_empty() { &step.thought } else { &step.message });
    let mut action = inputs.chain(words);
    blocks
        .next()
        .is_some_and(|block| action.all(|text| redact(&text.decode()).lines().all(|line| block.contains(line.trim()))))
}

#[test]
fn a_long_run_costs_under_half_a_read_and_shows_the_labelled_action() {
    let Some(corpus) = crate::support::corpus() else { return };
    let project = trajlint_project::Project::open(&crate::support::Sandbox::new().project()).unwrap();
    let labels: Vec<_> = corpus.join("labels").read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    let (mut shares, mut labelled, mut shown) = ([Vec::new(), Vec::new(), Vec::new()], 0, 0);
    for example in trajlint_eval::load(&project, &labels, Default::default()).unwrap() {
        let full_read = Investigation::new(&example.analysis, &Method::default()).full_read_tokens();
        if example.label.outcome != Some(Outcome::Failed) || full_read <= LONG_RUN {
            continue;
        }
        for (rounds, shares) in shares.iter_mut().enumerate() {
            let (bench, file) = (scripted(rounds), example.label.file.to_str().unwrap());
            let output = bench.run(&[
                "investigate",
                file,
                "--deep",
                "--outcome",
                "failed",
                "--provider",
                "openai",
                "--model",
                "mock",
            ]);
            assert!(output.stdout.contains("says mock"), "{file}: {}", output.stderr);
            let asked = bench.asked();
            let messages = asked.iter().flat_map(|asked| asked.body["messages"].as_array().unwrap());
            let sent: usize = messages.map(|message| tokens::estimate(message["content"].as_str().unwrap())).sum();
            shares.push(sent as f64 / full_read as f64);
            if let (0, Some(&step)) = (rounds, example.decisive.first()) {
                let first = asked.iter().find(|asked| asked.prompt.contains("<trace>")).unwrap();
                labelled += 1;
                shown += usize::from(shows_action(&first.prompt, &example, step));
            }
        }
    }
    let means = shares.each_ref().map(|shares| shares.iter().sum::<f64>() / shares.len() as f64);
    println!("{} runs; share of a full read with 0, 1 and 2 rounds of lookups: {means:.3?}", shares[0].len());
    println!("the labelled action is shown in full in {shown} of {labelled} first prompts");
    assert!(means[1] <= 0.5 && shown * 100 >= labelled * 95);
}

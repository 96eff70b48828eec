//! Whether the one request shows the labelled step of each failed corpus run. `docs/accuracy-of-features.md` has the figures.

use trajlint_llm::{Inspector, Investigation, MOST_TOKENS, Method, ModelConfig, tokens};
use trajlint_model::Outcome;

#[test]
fn the_request_keeps_its_size_and_shows_the_labelled_step_in_full() {
    let Some(corpus) = crate::support::corpus() else { return };
    let project = trajlint_project::Project::open(&crate::support::Sandbox::new().project()).unwrap();
    let labels: Vec<_> = corpus.join("labels").read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    let (mut sizes, mut labelled, mut shown) = (Vec::new(), 0, 0);
    for example in trajlint_eval::load(&project, &labels, Default::default()).unwrap() {
        if example.label.outcome != Some(Outcome::Failed) || example.analysis.run().steps.is_empty() {
            continue;
        }
        let requests = Investigation::new(&example.analysis, &Method::default()).preview(&ModelConfig::default());
        let [(_, request)] = &requests[..] else { panic!("{} requests", requests.len()) };
        sizes.push(tokens::estimate(request));
        let Some(&step) = example.decisive.first() else { continue };
        // Its thought, its words, its calls and their results, with nothing folded.
        let whole = Inspector::new(&example.analysis).step(step, 1, usize::MAX);
        labelled += 1;
        shown += usize::from(request.contains(&*trajlint_analysis::secrets::redact(&whole)));
    }
    sizes.sort();
    let (median, largest) = (sizes[sizes.len() / 2], sizes[sizes.len() - 1]);
    println!("{} failed runs; tokens in the request: median {median}, at most {largest}", sizes.len());
    println!("the labelled step is shown in full in {shown} of {labelled}");
    assert!(largest <= MOST_TOKENS && shown * 100 >= labelled * 90);
}

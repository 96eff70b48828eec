//! What the fuzz targets share. CONTRIBUTING.md says how to run them.

use std::sync::Arc;

use trajlint_analysis::{Analysis, Settings};
use trajlint_model::{Arg, Call, CallResult, FileId, Outcome, Run, Source, Span, Step, Text, Trace};

/// Diagnoses each run as a failure, and asks what the views ask.
pub fn analyse(mut trace: Trace) {
    for index in 0..trace.runs.len() {
        Arc::make_mut(&mut trace.runs[index]).verdict.outcome = Outcome::Failed;
        let analysis = Analysis::new(&trace, index, &Settings::default());
        let links = analysis.diagnoses().iter().flat_map(|diagnosis| &diagnosis.chain);
        let evidence = analysis
            .findings()
            .iter()
            .flat_map(|finding| &finding.evidence)
            .chain(links.flat_map(|link| &link.evidence));
        for span in evidence.map(|evidence| evidence.span).chain(trace.damage.iter().map(|damage| damage.span)) {
            assert!(trace.source(span.file).text().get(span.range()).is_some(), "{span:?} is no range of the text");
            trace.location(span);
        }
        analysis.run().numbered_steps().for_each(|(step, _)| _ = (analysis.summary(step), analysis.causes_of(step)));
        _ = (analysis.tree(), analysis.assessment(), analysis.causal_links());
    }
}

/// A run of shell commands with their outputs, of which the last is also the verifier's.
pub fn session<'a>(steps: impl Iterator<Item = (&'a str, &'a str)>) -> Trace {
    let mut run = Run::default();
    for (command, output) in steps {
        let args = vec![Arg { name: "command".into(), value: command.into(), is_string: true }];
        let result = CallResult { output: output.into(), is_error: output.len() % 2 == 1, ..CallResult::default() };
        let call = Call { tool: "bash".into(), args, input: command.into(), result: Some(result), ..Call::default() };
        run.steps.push(Step {
            records: vec![Span::default()],
            message: output.into(),
            calls: vec![call],
            ..Step::default()
        });
        run.verdict.output = Text::from(output);
    }
    let sources = vec![Source::new(FileId::MAIN, "", String::new())];
    Trace { format: String::new(), sources, runs: vec![Arc::new(run)], damage: Vec::new() }
}

//! What stands between the steps: the user's requests with what came of each, the harness's words, and the end.

use std::collections::BTreeMap;
use std::ops::Range;

use askama::Template;
use trajlint_analysis::heading::gist;
use trajlint_model::{EndingKind, Event, EventKind, Prompt, PromptKind, StepId, counted};

use super::changes::ChangedFile;
use super::listing;
use super::prose::prose;
use super::{Html, Reading};
use crate::cost::Spending;
use crate::document::linked;
use crate::interludes;
use crate::record::Incident;
use crate::words::sentence;

/// A longer request starts closed, so that what came of it stays in sight.
const LONGEST_OPEN_REQUEST: usize = 2500;

pub struct Requests {
    pub contents: String,
    /// By their index among the prompts.
    pub cards: BTreeMap<usize, String>,
}

#[derive(Template)]
#[template(path = "request.html", whitespace = "minimize")]
struct Request<'a> {
    number: usize,
    gist: String,
    text: Html,
    is_long: bool,
    /// Such as "steps 4 to 9".
    steps: String,
    spending: Spending,
    incidents: Vec<&'a Incident>,
    files: Vec<ChangedFile>,
    caveat: Option<String>,
}

#[derive(Template)]
#[template(path = "contents.html", whitespace = "minimize")]
struct Contents<'a> {
    requests: Vec<&'a Request<'a>>,
}

#[derive(Template)]
#[template(path = "aside.html", whitespace = "minimize")]
struct Aside<'a> {
    title: &'a str,
    preview: String,
    body: Html,
    is_open: bool,
}

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<div class="guard mark warning"><p><b>The guard sends the agent back</b></p>{{ body }}<p>{{ aftermath }}</p></div>"#
)]
struct Guard {
    body: Html,
    aftermath: Html,
}

impl Reading {
    pub(super) fn requests(&self) -> &Requests {
        self.requests.get_or_init(|| {
            let requests = self.gather_requests();
            Requests {
                contents: Contents { requests: requests.values().collect() }.to_string(),
                cards: requests.iter().map(|(&index, request)| (index, request.to_string())).collect(),
            }
        })
    }

    fn gather_requests(&self) -> BTreeMap<usize, Request<'_>> {
        let episodes = self.analysis.facts().episodes.iter();
        let answers: BTreeMap<_, _> = episodes.filter_map(|it| Some((it.request?, it.steps.clone()))).collect();
        let prompts = self.analysis.run().prompts.iter().enumerate();
        let requests = prompts.filter(|(_, prompt)| prompt.kind == PromptKind::Request).zip(1..);
        let request = |((index, prompt), number)| {
            (index, self.request(number, prompt, answers.get(&index).cloned().unwrap_or_default()))
        };
        requests.map(request).collect()
    }

    fn request(&self, number: usize, prompt: &Prompt, steps: Range<usize>) -> Request<'_> {
        let text = prompt.text.decode();
        let (files, caveat) = self.changes(steps.clone());
        // The user may object in a last request, which no step answers.
        let is_last = prompt.steps_before >= self.analysis.run().steps.len();
        let times = if is_last { prompt.steps_before..usize::MAX } else { steps.clone() };
        Request {
            number,
            gist: gist(&text),
            text: prose(&text),
            is_long: text.len() > LONGEST_OPEN_REQUEST,
            steps: match steps.len() {
                0 => "no step".to_owned(),
                1 => format!("step {}", steps.end),
                _ => format!("steps {} to {}", StepId(steps.start), steps.end),
            },
            spending: Spending::of(self.analysis.run(), steps),
            incidents: self.incidents.range(times).flat_map(|(_, incidents)| incidents).collect(),
            files,
            caveat,
        }
    }

    /// A prompt that is no request.
    pub(super) fn aside(&self, prompt: &Prompt) -> String {
        let text = prompt.text.decode();
        match prompt.kind {
            PromptKind::Guard => {
                let aftermath = crate::guard::aftermath(&self.analysis, prompt);
                Guard { body: prose(&text), aftermath: linked(&format!("Afterwards: {aftermath}.")) }.to_string()
            }
            PromptKind::Interruption => aside("The user interrupts", &text, true),
            PromptKind::Context | PromptKind::Request => aside("The harness adds", &text, false),
        }
    }

    pub(super) fn system_prompt(&self) -> String {
        let prompt = &self.analysis.run().system_prompt;
        if prompt.is_empty() { String::new() } else { aside("System prompt", &prompt.decode(), false) }
    }

    pub(super) fn ending(&self) -> String {
        let run = self.analysis.run();
        let title = match run.ending.kind {
            EndingKind::Open => "",
            EndingKind::Finished => "The agent finished",
            EndingKind::BudgetLimit => "The run was out of budget",
            EndingKind::ContextLimit => "The run was out of context",
            EndingKind::TimeLimit => "The run was out of time",
            EndingKind::ApiError => "The model's API failed",
            EndingKind::Crashed => "The harness crashed",
            EndingKind::Interrupted => "The run was interrupted",
        };
        let mut page = if title.is_empty() { String::new() } else { aside(title, &run.ending.detail.decode(), false) };
        if let Some(patch) = run.patch.as_ref().filter(|patch| !patch.is_empty()) {
            let body = listing::patch(&patch.decode(), "");
            page += &Aside { title: "Patch handed in", preview: String::new(), body, is_open: false }.to_string();
        }
        if !run.verdict.output.is_empty() {
            let log = run.verdict.output.decode();
            let (preview, body) = (counted(log.lines().count(), "line"), listing::code(&log, ""));
            page += &Aside { title: "The verifier's log", preview, body, is_open: false }.to_string();
        }
        page
    }
}

pub(super) fn event(event: &Event) -> String {
    let title = match event.kind {
        EventKind::Compaction => "The history is replaced by a summary",
        EventKind::ApiError => "The model's API fails",
        EventKind::Rewind => "The user goes back to an earlier point",
    };
    aside(title, &event.text.decode(), false)
}

fn aside(title: &str, text: &str, is_open: bool) -> String {
    Aside { title, preview: interludes::preview(text), body: prose(text), is_open }.to_string()
}

impl Request<'_> {
    fn added(&self) -> usize {
        self.files.iter().map(|file| file.added).sum()
    }

    fn removed(&self) -> usize {
        self.files.iter().map(|file| file.removed).sum()
    }

    fn file_count(&self) -> String {
        counted(self.files.len(), "file")
    }

    fn incident_count(&self) -> String {
        counted(self.incidents.len(), "incident")
    }
}

fn account(incident: &Incident) -> Html {
    let place = incident.step.map(|step| format!("at step {step}, ")).unwrap_or_default();
    let cause = incident
        .cause
        .as_ref()
        .map(|cause| format!("; {} by step {}", if cause.shown { "caused" } else { "likely caused" }, cause.step));
    linked(&sentence(&format!("{place}{}{}; {}", incident.message, cause.unwrap_or_default(), incident.fate)))
}

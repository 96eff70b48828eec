//! What the API refuses in a saved session, so that every later turn fails.
//!
//! Claude Code 2.1 mends the history that it sends: it drops or answers a call without a result, and drops a result
//! without a call and a blank block. Earlier releases did not, so those count only in a session that ends on the API's
//! refusal of them. It sends images as they are.

use trajlint_model::{Damage, DamageKind, EndingKind, EventKind, PromptKind, Run, Span};

use super::images;
use crate::builder::RunBuilder;
use crate::json::{self, Node};
use crate::log::Log;

const IMAGE_BYTES: usize = 5 * 1024 * 1024;
const IMAGE_SIDE: u32 = 8000;
/// In a request of more images than this, a side may be no longer than that. A request holds the whole history.
const MANY_IMAGES: usize = 20;
const SIDE_AMONG_MANY: u32 = 2000;

/// The words, in lower case, with which the API or Claude Code refuses each kind.
const REFUSALS: &[(DamageKind, &[&str])] = &[
    (DamageKind::UnansweredCall, &["without `tool_result`", "without tool_result", "tool use concurrency"]),
    (DamageKind::OrphanResult, &["unexpected `tool_use_id`", "unexpected tool_use_id", "tool use concurrency"]),
    (DamageKind::EmptyTextBlock, &["text content blocks"]),
    (DamageKind::LoneSurrogate, &["surrogate"]),
    (DamageKind::OversizedImage, &["image"]),
];

#[derive(Clone, Default)]
pub struct Obstacles {
    images: Vec<Image>,
    blank_blocks: Vec<Span>,
}

#[derive(Clone)]
struct Image {
    block: Span,
    bytes: usize,
    /// Width and height, where they can be read.
    dimensions: Option<(u32, u32)>,
}

/// Where the history starts that a resume sends to the model.
pub fn resumed_from(run: &Run) -> Span {
    run.events.iter().rfind(|event| event.kind == EventKind::Compaction).map(|event| event.record).unwrap_or_default()
}

impl Obstacles {
    pub fn look_at(&mut self, content: Node, kind: &str) {
        for block in content.items() {
            match block.get("type").word() {
                "text" if kind == "assistant" && is_blank(block.get("text")) => self.blank_blocks.push(block.span()),
                "image" => {
                    let data = block.at("source.data").word();
                    self.images.push(Image {
                        block: block.span(),
                        bytes: data.len(),
                        dimensions: images::dimensions(data),
                    });
                }
                "tool_result" => self.look_at(block.get("content"), kind),
                _ => {}
            }
        }
    }

    /// `orphans` are the results that answer no call.
    pub fn report(&self, log: &Log, builder: &RunBuilder, orphans: impl Iterator<Item = Span>) {
        let (run, start) = (&builder.run, resumed_from(&builder.run));
        let error = if run.ending.kind == EndingKind::ApiError { run.ending.detail.head(1000) } else { "".into() };
        let error = error.to_lowercase();
        let is_refused = |wanted: DamageKind| {
            REFUSALS.iter().any(|(kind, words)| *kind == wanted && words.iter().any(|word| error.contains(word)))
        };
        let mut found = self.oversized_images(start, error.contains("many-image"));
        found.extend(lone_surrogates(log, is_refused(DamageKind::LoneSurrogate)));
        if is_refused(DamageKind::UnansweredCall) {
            found.extend(unanswered_calls(log, builder));
        }
        if is_refused(DamageKind::OrphanResult) {
            let message = "a tool result answers no call, and the API refused the session for it";
            found.extend(orphans.map(|block| Damage::new(DamageKind::OrphanResult, block, message)));
        }
        if is_refused(DamageKind::EmptyTextBlock) {
            let message = "a reply holds an empty text block, and the API refused the session for it";
            found
                .extend(self.blank_blocks.iter().map(|&block| Damage::new(DamageKind::EmptyTextBlock, block, message)));
        }
        for damage in found.into_iter().filter(|damage| damage.span > start) {
            log.add_damage(Damage { was_refused: is_refused(damage.kind), ..damage });
        }
    }

    /// `are_many` if the API has said so. It also counts images that the log does not hold, such as a document's pages.
    fn oversized_images(&self, start: Span, are_many: bool) -> Vec<Damage> {
        let sent = &self.images[self.images.partition_point(|image| image.block < start)..];
        let are_many = are_many || sent.len() > MANY_IMAGES;
        let (limit, when) = if are_many { (SIDE_AMONG_MANY, " among many images") } else { (IMAGE_SIDE, "") };
        let problem = |image: &Image| {
            if image.bytes > IMAGE_BYTES {
                let megabytes = image.bytes as f64 / f64::from(1 << 20);
                return Some(format!("an image takes {megabytes:.1} MB, and the API refuses any over 5 MB"));
            }
            let (width, height) = image.dimensions.filter(|&(width, height)| width.max(height) > limit)?;
            Some(format!("an image is {width}x{height}, and the API refuses a side over {limit} pixels{when}"))
        };
        sent.iter()
            .filter_map(|image| Some(Damage::new(DamageKind::OversizedImage, image.block, problem(image)?)))
            .collect()
    }
}

/// Those that the session went on from.
fn unanswered_calls(log: &Log, builder: &RunBuilder) -> Vec<Damage> {
    let run = &builder.run;
    let last_prompt = run.prompts.iter().rfind(|prompt| prompt.kind != PromptKind::Context).map(|prompt| prompt.record);
    let last_step = run.steps.iter().rfind(|step| step.parent.is_none()).map(|step| step.span());
    let went_on = last_prompt.max(last_step).max(run.ending.record);
    let calls = builder.unanswered().filter(|call| run.step(call.step).parent.is_none()).map(|call| run.call(call));
    let damage = calls.filter(|call| went_on > Some(call.record)).map(|call| {
        let tool = trajlint_model::one_line(&call.tool, 40);
        let message = format!("a `{tool}` call has no result, and the API refused the session for it");
        Damage::new(DamageKind::UnansweredCall, block_of(log, call), message)
    });
    damage.collect()
}

fn is_blank(text: Node) -> bool {
    text.word().len() < 64 && text.text().decode().trim().is_empty()
}

fn block_of(log: &Log, call: &trajlint_model::Call) -> Span {
    let record = json::Document::parse(log.source(), call.record.range());
    let blocks = record.iter().flat_map(|record| record.root().at("message.content").items());
    blocks.filter(|block| block.get("id").text().span() == call.id.span()).map(Node::span).next().unwrap_or(call.record)
}

/// Half of an emoji, left where output was cut to length. Claude Code 2.1 sends `�` in its place.
fn lone_surrogates(log: &Log, is_refused: bool) -> Vec<Damage> {
    let source = log.source();
    let bytes = source.text().as_bytes();
    let unit = |at: usize| u16::from_str_radix(source.text().get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut found, mut pair_end) = (Vec::new(), 0);
    for at in memchr::memmem::find_iter(bytes, b"\\u") {
        let Some(first @ 0xD800..=0xDFFF) = unit(at).filter(|_| at >= pair_end && !json::is_escaped(bytes, at)) else {
            continue;
        };
        if first < 0xDC00 && matches!(unit(at + 6), Some(0xDC00..=0xDFFF)) {
            pair_end = at + 12;
        } else if memchr::memchr(b'"', &bytes[at..]).is_some() {
            let outcome = if is_refused { ", and the API refused the session for it" } else { "" };
            let message = format!("`{}` is half of a character{outcome}", &source.text()[at..at + 6]);
            let damage = Damage::new(DamageKind::LoneSurrogate, source.span(at..at + 6), message);
            found.push(Damage { is_harmless: !is_refused, ..damage });
        }
    }
    found
}

//! What the API refuses in a saved session, so that every later turn fails.

use trajlint_model::{DamageKind, PromptKind, Span};

use super::images;
use crate::builder::RunBuilder;
use crate::json::{self, Node};
use crate::log::Log;

const IMAGE_BYTES: usize = 5 * 1024 * 1024;
const IMAGE_SIDE: u32 = 8000;
/// The longest side that an image may have in a request that holds many. A session's requests hold all it has seen.
const SIDE_AMONG_MANY: u32 = 2000;

#[derive(Default)]
pub struct Obstacles {
    /// Each image's block, and its width and height where they can be read.
    images: Vec<(Span, Option<(u32, u32)>)>,
}

impl Obstacles {
    pub fn look_at(&mut self, log: &Log, content: Node, kind: &str) {
        for block in content.items() {
            match block.get("type").word() {
                "text" if kind == "assistant" && is_blank(block.get("text")) => {
                    let message =
                        "a reply holds an empty text block, which the API refuses when the session is resumed";
                    log.report(DamageKind::EmptyTextBlock, block.span(), message);
                }
                "image" => self.look_at_image(log, block),
                "tool_result" => self.look_at(log, block.get("content"), kind),
                _ => {}
            }
        }
    }

    fn look_at_image(&mut self, log: &Log, block: Node) {
        let data = block.at("source.data").word();
        if data.len() > IMAGE_BYTES {
            let megabytes = data.len() as f64 / f64::from(1 << 20);
            let message = format!("an image takes {megabytes:.1} MB, and the API refuses any over 5 MB");
            log.report(DamageKind::OversizedImage, block.span(), message);
        } else {
            self.images.push((block.span(), images::dimensions(data)));
        }
    }

    pub fn report(&self, log: &Log, builder: &RunBuilder) {
        let limit = if self.images.len() > 1 { SIDE_AMONG_MANY } else { IMAGE_SIDE };
        for &(span, dimensions) in &self.images {
            if let Some((width, height)) = dimensions.filter(|(width, height)| *width.max(height) > limit) {
                let message =
                    format!("an image is {width}x{height}, and the API can refuse a side over {limit} pixels here");
                log.report(DamageKind::OversizedImage, span, message);
            }
        }
        let run = &builder.run;
        let last_prompt =
            run.prompts.iter().rfind(|prompt| prompt.kind != PromptKind::Context).map(|prompt| prompt.record);
        let last_step = run.steps.iter().rfind(|step| step.parent.is_none()).map(|step| step.span());
        for call in builder.unanswered().filter(|call| run.step(call.step).parent.is_none()).map(|call| run.call(call))
        {
            if last_prompt.max(last_step) > Some(call.record) {
                let tool = trajlint_model::one_line(&call.tool, 40);
                let message = format!(
                    "a `{tool}` call has no result though the session went on, so the API refuses to resume it"
                );
                log.report(DamageKind::UnansweredCall, block_of(log, call), message);
            }
        }
    }
}

fn is_blank(text: Node) -> bool {
    text.word().len() < 64 && text.text().decode().trim().is_empty()
}

fn block_of(log: &Log, call: &trajlint_model::Call) -> Span {
    let record = json::Document::parse(log.source(), call.record.range());
    let blocks = record.iter().flat_map(|record| record.root().at("message.content").items());
    blocks.filter(|block| block.get("id").text().span() == call.id.span()).map(Node::span).next().unwrap_or(call.record)
}

/// Half of an emoji, left where output was cut to length.
pub fn report_lone_surrogates(log: &Log) {
    let source = log.source();
    let bytes = source.text().as_bytes();
    let unit = |at: usize| u16::from_str_radix(source.text().get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut pair_end = 0;
    for at in memchr::memmem::find_iter(bytes, b"\\u") {
        let Some(first @ 0xD800..=0xDFFF) = unit(at).filter(|_| at >= pair_end && !json::is_escaped(bytes, at)) else {
            continue;
        };
        if first < 0xDC00 && matches!(unit(at + 6), Some(0xDC00..=0xDFFF)) {
            pair_end = at + 12;
        } else if memchr::memchr(b'"', &bytes[at..]).is_some() {
            let message = format!(
                "`{}` is half of a character, which the API refuses when the session is resumed",
                &source.text()[at..at + 6]
            );
            log.report(DamageKind::LoneSurrogate, source.span(at..at + 6), message);
        }
    }
}

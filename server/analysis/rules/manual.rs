//! The manual of rules, in Markdown. The CLI, the editors and `docs/rules.md` all show this text.

use super::{RULES, Rule};
use crate::taxonomy::MODES;

pub fn sorted() -> Vec<&'static Rule> {
    let mut rules = RULES.to_vec();
    rules.sort_by_key(|rule| rule.id);
    rules
}

pub fn page(rule: &Rule) -> String {
    let Rule { id, summary, details, mode, severity, .. } = rule;
    let facts =
        format!("Usually: {}. Category: {}. Blame: {}.", severity.name(), mode.category.name(), mode.blame.name());
    let preview = if rule.preview { "This rule is a preview: it is off unless you turn it on.\n\n" } else { "" };
    format!("# {id}\n\n{summary}\n\n{preview}{details}\n\n{facts}\n\nTo prevent it: {}.\n", mode.remedy)
}

pub fn whole() -> String {
    let mut text = "<!-- Generated: cargo run -- rule --all > docs/rules.md -->\n\n# Rules\n\n\
        `trajlint rule ID` prints one of these pages. [cli.md](cli.md) shows how to hide a rule or change its severity, which \
        never changes a diagnosis.\n\nA rule marked as a preview has not yet been shown right on real runs. It has no part in \
        findings or diagnoses until you give it a level, pass `--preview` or set `preview = true`.\n\n| Rule | Reports |\n| --- | --- |\n"
        .to_owned();
    for Rule { id, summary, preview, .. } in sorted() {
        let mark = if *preview { " (preview)" } else { "" };
        text += &format!("| [`{id}`](#{id}){mark} | {summary} |\n");
    }
    text.extend(sorted().iter().map(|rule| format!("\n#{}", page(rule))));
    text += "\n# Failure modes\n\nEach diagnosis has one mode. The last column is its family in AgentDebugX's taxonomy.\n\n\
        | Mode | Category | Blame | Meaning | Family |\n| --- | --- | --- | --- | --- |\n";
    text.extend(MODES.iter().map(|it| {
        format!("| `{}` | {} | {} | {} | {} |\n", it.id, it.category.name(), it.blame.name(), it.description, it.family)
    }));
    text
}

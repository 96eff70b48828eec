//! Making the change that a model has proposed in the user's own files, exactly or not at all.

use std::collections::BTreeMap;
use std::path::PathBuf;

use trajlint_model::{FileId, Proposal, ProposedEdit, Source, StepId};

use crate::correction::code;
use crate::undo::in_project;
use crate::{Change, Correction, Error, Fix, Fixer, Kind, Plan, Replacement};

impl Fixer<'_> {
    /// The offer to make the change that was proposed at `step`, if that works.
    pub(crate) fn proposal_offer(&self, step: StepId) -> Option<Fix> {
        let (plan, model) = (self.proposal(step).ok()?, &self.analysis.proposal_at(step)?.model);
        let names: Vec<_> = plan.changes.iter().map(|change| code(&self.name_in_project(change.path()))).collect();
        let title = format!("Change {} as {model} proposes", names.join(", "));
        Some(Fix { kind: Kind::Proposal, title, step: Some(step) })
    }

    pub(crate) fn proposal(&self, step: StepId) -> Result<Plan, Error> {
        let none = || Error(format!("no model has proposed a change at step {step}"));
        let proposal = self.analysis.proposal_at(step).ok_or_else(none)?;
        let mut files: BTreeMap<PathBuf, (String, Vec<Replacement>)> = BTreeMap::new();
        for edit in &proposal.edits {
            let (name, known) = (code(&edit.path), &self.analysis.facts().files);
            // A trace can steer a model, so the change stays in the files that the run itself worked with.
            let file = known.find_from("", &edit.path).and_then(|file| in_project(self.workspace, &known[file]));
            let (path, text) =
                file.ok_or_else(|| Error(format!("{name} is no file of both the run and this project")))?;
            let replacement = place(edit, &text).map_err(|problem| Error(format!("{name} {problem}")))?;
            files.entry(path).or_insert((text, Vec::new())).1.push(replacement);
        }
        let mut changes = Vec::new();
        for (path, (text, mut replacements)) in files {
            replacements.sort_by_key(|replacement| replacement.range.start);
            if replacements.windows(2).any(|pair| pair[0].range.end > pair[1].range.start) {
                return Err(Error(format!("the proposed edits of {} overlap", code(&self.name_in_project(&path)))));
            }
            changes.push(Change::Edit { source: Source::new(FileId::MAIN, path, text), replacements });
        }
        Ok(Plan { changes, note: format!("Made the change that {} proposed. It has not been tested.", proposal.model) })
    }
}

/// What is wrong follows the file's name.
fn place(edit: &ProposedEdit, text: &str) -> Result<Replacement, &'static str> {
    // A model is shown no carriage returns.
    let is_crlf = text.contains("\r\n") && text.matches('\n').count() == text.matches("\r\n").count();
    let [old, new] = [&edit.old, &edit.new].map(|it| if is_crlf { it.replace('\n', "\r\n") } else { it.clone() });
    if new.contains(&old) && text.contains(&new) {
        return Err("has the change already");
    }
    let gone = "does not have the text that was to be replaced";
    let start = text.find(&old).ok_or(gone)?;
    if text.rfind(&old) != Some(start) {
        return Err("has the text that was to be replaced more than once");
    }
    let range = start..start + old.len();
    let is_in_a_word = |c: char| c.is_alphanumeric() || c == '_';
    let splits_a_word = |at: usize| text[..at].ends_with(is_in_a_word) && text[at..].starts_with(is_in_a_word);
    if splits_a_word(range.start) || splits_a_word(range.end) {
        return Err(gone);
    }
    Ok(Replacement { range, text: new })
}

/// The proposal as a fork tells it to the agent.
pub(crate) fn corrections(proposal: &Proposal) -> impl Iterator<Item = Correction> {
    let marked = |mark: char, text: &str| text.lines().map(|line| format!("{mark}{line}\n")).collect::<String>();
    proposal.edits.iter().map(move |edit| Correction {
        reason: format!("a model proposes this untested change to {} as that attempt left it", code(&edit.path)),
        text: marked('-', &edit.old) + &marked('+', &edit.new),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changed(text: &str, old: &str, new: &str) -> Result<String, &'static str> {
        let edit = ProposedEdit { path: String::new(), old: old.to_owned(), new: new.to_owned() };
        place(&edit, text).map(|replacement| crate::replaced(text, &[replacement]))
    }

    #[test]
    fn it_goes_where_the_text_stands_once_and_keeps_the_line_ends() {
        assert_eq!(changed("a = 6\nb = 7\n", "a = 6", "a = 600").as_deref(), Ok("a = 600\nb = 7\n"));
        assert_eq!(changed("a\r\nb\r\n", "a\nb", "b\na").as_deref(), Ok("b\r\na\r\n"));
    }

    #[test]
    fn it_refuses_a_second_place_a_part_of_a_word_and_a_second_time() {
        assert!(changed("x x x", "x x", "y").unwrap_err().contains("more than once"));
        assert!(changed("a = 60\n", "a = 6", "a = 7").unwrap_err().contains("does not have"));
        assert!(changed("data = 6\n", "a = 6", "a = 7").unwrap_err().contains("does not have"));
        assert!(changed("a()\nb()\n", "a()", "a()\nb()").unwrap_err().contains("already"));
    }
}

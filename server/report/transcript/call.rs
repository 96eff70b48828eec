//! One call and its result: a command as a script, an edit as a diff, anything else by its arguments.

use similar::{Algorithm, DiffTag};
use trajlint_analysis::Part;
use trajlint_analysis::facts::{Edit, EditKind, Status};
use trajlint_model::{Call, CallId, one_line};

use super::excerpt::Row;
use super::map::Subject;
use super::markdown::code;
use super::writer::Writer;

/// Comparing takes quadratic time at worst, so a longer edit is shown as all removed and all added.
const MOST_COMPARED_LINES: usize = 2_000;

impl Writer<'_> {
    pub fn call(&mut self, id: CallId) {
        let analysis = self.analysis;
        let (call, facts) = (analysis.run().call(id), analysis.facts().call(id));
        self.section(Subject::Step(id.step, Part::Turn), Some(call.record));
        let edits: Vec<_> = facts.edits().filter(|edit| !edit.old.is_empty() || !edit.new.is_empty()).collect();
        // The step's heading names its only call.
        let is_one_of_many = analysis.run().step(id.step).calls.len() > 1;
        if is_one_of_many {
            self.paragraph(&format!("*Calls* {}", code(&one_line(&call.tool, 60))));
        }
        self.effects_of(id);
        match &facts.command {
            Some(command) => self.listing("sh", command, self.agent_lines()),
            None if edits.is_empty() => self.arguments(call),
            None => {
                for edit in &edits {
                    if is_one_of_many || edits.len() > 1 {
                        self.paragraph(&code(&one_line(&analysis.facts().files[edit.file].name, 200)));
                    }
                    self.diff(edit);
                }
            }
        }

        let Some(result) = &call.result else {
            if facts.status == Status::Pending {
                self.paragraph("*No result is recorded*");
            }
            return;
        };
        self.section(Subject::Step(id.step, Part::Result(id.index)), Some(result.record));
        let caption = match facts.status {
            Status::Failed => "✗ Fails",
            Status::Rejected => "⊘ Refused",
            Status::Ok | Status::Pending => "Result",
        };
        let exit = result.exit_code.filter(|&code| code != 0).map(|code| format!(", exit code {code}"));
        let silence = if result.output.is_empty() { ": no output" } else { "" };
        self.paragraph(&format!("*{caption}{}{silence}*", exit.unwrap_or_default()));
        self.listing("text", &result.output, self.output_lines);
    }

    fn arguments(&mut self, call: &Call) {
        if call.args.is_empty() {
            return self.listing("text", &call.input, self.agent_lines());
        }
        let arguments: Vec<_> =
            call.args.iter().map(|arg| (format!("{}: ", one_line(&arg.name, 60)), arg.value.decode())).collect();
        let mut rows = Vec::new();
        for (arg, (name, value)) in call.args.iter().zip(&arguments) {
            let prefixes = std::iter::once(name.as_str()).chain(std::iter::repeat("  "));
            // An empty value still has its row.
            let lines = self.rows(&arg.value, if value.is_empty() { "\n" } else { value }).flat_map(Row::wrapped);
            rows.extend(lines.zip(prefixes).map(|(row, prefix)| Row { prefix, ..row }));
        }
        self.block(Some("text"), rows, self.agent_lines());
    }

    fn diff(&mut self, edit: &Edit) {
        match &edit.kind {
            EditKind::Lines(lines) => {
                self.paragraph(&format!("*In place of lines {} to {}*", lines.start(), lines.end()))
            }
            EditKind::Insert { after } => self.paragraph(&format!("*After line {after}*")),
            _ => {}
        }
        let (old_text, new_text) = (edit.old.decode(), edit.new.decode());
        let old: Vec<_> = self.rows(&edit.old, &old_text).collect();
        let new: Vec<_> = self.rows(&edit.new, &new_text).collect();
        let changes = if old.len() + new.len() > MOST_COMPARED_LINES {
            vec![(DiffTag::Replace, 0..old.len(), 0..new.len())]
        } else {
            let [old, new] = [&old, &new].map(|rows| rows.iter().map(|row| row.text).collect::<Vec<_>>());
            similar::capture_diff_slices(Algorithm::Myers, &old, &new).iter().map(|op| op.as_tag_tuple()).collect()
        };
        let mut rows = Vec::new();
        for (tag, removed, added) in changes {
            if tag != DiffTag::Equal {
                rows.extend(old[removed].iter().map(|row| Row { prefix: "-", ..row.clone() }));
            }
            let prefix = if tag == DiffTag::Equal { " " } else { "+" };
            rows.extend(new[added].iter().map(|row| Row { prefix, ..row.clone() }));
        }
        self.block(Some("diff"), rows, self.agent_lines());
    }
}

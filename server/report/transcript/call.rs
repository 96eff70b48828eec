//! One call and its result: a command as a script, an edit as a diff, anything else by its arguments.

use trajlint_analysis::Part;
use trajlint_analysis::diff::{Stretch, stretches};
use trajlint_analysis::facts::{Action, CallFacts, Edit, EditKind, Status};
use trajlint_model::{Call, CallId, Text, one_line};

use super::Style;
use super::excerpt::{Row, offset_in};
use super::map::Subject;
use super::writer::{Medium, Writer};
use crate::{shapes, todos};

/// Comparing takes quadratic time at worst, so a longer edit is shown as all removed and all added.
const MOST_COMPARED_LINES: usize = 2_000;
/// A routine result gets one part in so many of an output's lines.
const ROUTINE_SHARE: usize = 7;

impl Writer<'_> {
    pub fn call(&mut self, id: CallId) {
        let analysis = self.analysis;
        let (call, facts) = (analysis.run().call(id), analysis.facts().call(id));
        self.section(Subject::Step(id.step, Part::Turn), Some(call.record));
        let edits: Vec<_> = facts.edits().filter(|edit| !edit.old.is_empty() || !edit.new.is_empty()).collect();
        // The step's heading names its only call.
        let is_one_of_many = analysis.run().step(id.step).calls.len() > 1;
        if is_one_of_many {
            self.caption(&format!("Calls {}", self.name(&call.tool, 60)), Style::Caption);
        }
        self.effects_of(id);
        match &facts.command {
            Some(command) => self.listing("sh", command, self.agent_lines()),
            None if edits.is_empty() => self.arguments(call, facts),
            None => {
                for edit in &edits {
                    if is_one_of_many || edits.len() > 1 {
                        self.caption(&self.name(&analysis.facts().files[edit.file].name, 200), Style::Caption);
                    }
                    self.diff(edit);
                }
            }
        }

        let Some(result) = &call.result else {
            if facts.status == Status::Pending {
                self.caption("No result is recorded", Style::Caption);
            }
            return self.space();
        };
        self.section(Subject::Step(id.step, Part::Result(id.index)), Some(result.record));
        let (caption, style) = match facts.status {
            Status::Failed => ("✗ Fails", Style::Failure),
            Status::Rejected => ("⊘ Refused", Style::Failure),
            Status::Ok | Status::Pending => ("Result", Style::Caption),
        };
        let exit = result.exit_code.filter(|&code| code != 0).map(|code| format!(", exit code {code}"));
        let silence = if super::is_blank(&result.output) { ": no output" } else { "" };
        self.caption(&format!("{caption}{}{silence}", exit.unwrap_or_default()), style);
        if facts.actions.iter().any(|action| matches!(action, Action::Delegate)) {
            return self.prose(&result.output, None, self.agent_lines());
        }
        let (output, limit) = (result.output.decode(), self.result_lines(facts, &result.output));
        match shapes::json_lines(&output).filter(|_| facts.status == Status::Ok) {
            Some(lines) => self.laid_out(&result.output, &output, &lines, limit),
            None if shapes::is_diff(&output) => self.listing("diff", &result.output, limit),
            None => self.listing("text", &result.output, limit),
        }
        self.space();
    }

    /// `lines` are slices of `decoded`, each with its indentation.
    fn laid_out(&mut self, text: &Text, decoded: &str, lines: &[(&str, &str)], limit: usize) {
        let passage = self.out.map.add_passage(text, decoded.len());
        let mut rows = Vec::new();
        for &(prefix, line) in lines {
            rows.push(Row { prefix, text: line, style: None, passage, decoded: offset_in(decoded, line) });
        }
        self.block("text", rows, limit);
    }

    /// A long file that was read, or a tool's receipt for an edit, is seldom what the reader came for.
    fn result_lines(&self, facts: &CallFacts, output: &Text) -> usize {
        let is_routine = |action: &Action| match action {
            Action::Read { .. } => output.decode().lines().nth(self.output_lines).is_some(),
            Action::Edit(_) | Action::Plan => facts.command.is_none(),
            _ => false,
        };
        let is_routine =
            facts.status == Status::Ok && !facts.actions.is_empty() && facts.actions.iter().all(is_routine);
        if is_routine && self.medium == Medium::Document {
            self.output_lines.div_ceil(ROUTINE_SHARE)
        } else {
            self.output_lines
        }
    }

    fn arguments(&mut self, call: &Call, facts: &CallFacts) {
        let is_prose = facts.actions.iter().any(|action| matches!(action, Action::Plan | Action::Delegate));
        if is_prose
            && let [only] = call.args.as_slice()
            && let Some(todos) = todos::parse(&only.value.decode())
        {
            for todo in todos {
                self.bullet(1, todo.mark(), "", &todo.content);
            }
            return self.space();
        }
        if shapes::is_empty_input(call) {
            return;
        }
        if call.args.is_empty() {
            return self.listing("text", &call.input, self.agent_lines());
        }
        let mut arguments = Vec::new();
        for (index, arg) in call.args.iter().enumerate() {
            let name = one_line(&arg.name, 60);
            arguments.push(match shapes::repetition(call, index) {
                Some(words) => (format!("{name}: {words}"), "".into()),
                None => (format!("{name}: "), arg.value.decode()),
            });
        }
        let mut rows = Vec::new();
        for (arg, (name, value)) in call.args.iter().zip(&arguments) {
            let prefixes = std::iter::once(name.as_str()).chain(std::iter::repeat("  "));
            // An empty value still has its row.
            let value = if value.is_empty() { "\n" } else { value };
            let is_prose = is_prose || self.medium == Medium::Hover;
            let lines =
                if is_prose { self.prose_rows(&arg.value, value) } else { self.rows(&arg.value, value).collect() };
            rows.extend(lines.into_iter().zip(prefixes).map(|(row, prefix)| Row { prefix, ..row }));
        }
        // The orders to a subagent fill screens, and its report says what came of them.
        let is_to_subagent = matches!(facts.actions[..], [Action::Delegate]);
        self.block("text", rows, if is_to_subagent { self.output_lines } else { self.agent_lines() });
    }

    fn diff(&mut self, edit: &Edit) {
        match &edit.kind {
            EditKind::Lines(lines) => {
                self.caption(&format!("In place of lines {} to {}", lines.start(), lines.end()), Style::Caption)
            }
            EditKind::Insert { after } => self.caption(&format!("After line {after}"), Style::Caption),
            _ => {}
        }
        let (old_text, new_text) = (edit.old.decode(), edit.new.decode());
        let old: Vec<_> = self.rows(&edit.old, &old_text).collect();
        let new: Vec<_> = self.rows(&edit.new, &new_text).collect();
        let changes = if old.len() + new.len() > MOST_COMPARED_LINES {
            vec![Stretch { is_equal: false, old: 0..old.len(), new: 0..new.len() }]
        } else {
            let [old, new] = [&old, &new].map(|rows| rows.iter().map(|row| row.text).collect::<Vec<_>>());
            stretches(&old, &new)
        };
        let mut rows = Vec::new();
        for Stretch { is_equal, old: removed, new: added } in changes {
            if !is_equal {
                rows.extend(old[removed].iter().map(|row| Row {
                    prefix: "-",
                    style: Some(Style::Removed),
                    ..row.clone()
                }));
            }
            let (prefix, style) = if is_equal { (" ", None) } else { ("+", Some(Style::Added)) };
            rows.extend(new[added].iter().map(|row| Row { prefix, style, ..row.clone() }));
        }
        self.block("diff", rows, self.agent_lines());
    }
}

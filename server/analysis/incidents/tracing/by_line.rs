//! The error points at a line, and an edit wrote that line.

use trajlint_model::CallId;

use super::{Tracer, mentions};
use crate::facts::{Failure, FileKey, Position};
use crate::incidents::{Cause, Why};
use crate::workspace::{Line, Snapshot};

const MOST_POSITIONS: usize = 6;
const MOST_NAMESAKES: usize = 8;
/// How far a formatter, or an edit whose place is not known, is taken to have moved a line.
const DRIFT: usize = 40;

/// A place that a failure names, in a file that the run knows.
pub(super) struct Site {
    pub file: FileKey,
    pub number: Option<usize>,
    /// `None` where the log has not shown the line.
    pub line: Option<Line>,
    /// It is known that no step wrote the line.
    pub is_old: bool,
}

impl Site {
    pub fn cause(&self) -> Option<Cause> {
        let line = self.line.as_ref()?;
        Some(Cause::new(line.author?, Some(self.file), Why::WroteLine { number: self.number }, &line.text))
    }
}

impl Tracer<'_> {
    pub(super) fn sites(&self, failure: &Failure, call: CallId) -> Vec<Site> {
        let positions = failure.positions.iter().take(MOST_POSITIONS);
        positions.filter_map(|position| self.site(failure, position, call)).collect()
    }

    fn site(&self, failure: &Failure, position: &Position, call: CallId) -> Option<Site> {
        let in_file = |file: FileKey| {
            let snapshot = self.history(file).after_with_hindsight(call);
            let line = find_line(&snapshot, failure, position);
            let is_old = line.map_or_else(|| is_none_of_ours(&snapshot, position), |line| line.author.is_none());
            Site { file, number: position.line, line: line.cloned(), is_old }
        };
        let files = &self.facts.files;
        if let Some(file) = files.find_from(&self.facts.call(call).folder, &position.path) {
            return Some(in_file(file));
        }
        // A test runner may print only a file's base name. Of several so named, it is the one that has the test.
        let test = failure.test.as_deref().map(super::by_test::own_name)?;
        let has_the_test =
            |file: &FileKey| self.history(*file).after(call).known_lines().any(|(_, it)| it.text.contains(test));
        files.named(&position.path).take(MOST_NAMESAKES).find(has_the_test).map(in_file)
    }
}

fn find_line<'a>(snapshot: &Snapshot<'a>, failure: &Failure, position: &Position) -> Option<&'a Line> {
    let numbered = position.line.and_then(|number| snapshot.line(number));
    if let Some(source) = position.source.as_deref().filter(|source| source.contains(char::is_alphanumeric)) {
        if numbered.is_some_and(|line| is_same_code(line, source)) {
            return numbered;
        }
        if let Some(line) = nearest(snapshot, position.line, |line| is_same_code(line, source)) {
            return Some(line);
        }
    }
    let number = position.line?;
    if numbered.is_some() && !snapshot.is_stale() {
        return numbered;
    }
    let by_name =
        failure.names.first().and_then(|name| nearest(snapshot, Some(number), |line| mentions(&line.text, name)));
    by_name.or_else(|| numbered.filter(|line| is_inside_one_edit(snapshot, number, line)))
}

/// For a line that was not found: whether it would have been, had a step written it.
fn is_none_of_ours(snapshot: &Snapshot, position: &Position) -> bool {
    let mut written = snapshot.known_lines().filter(|(_, line)| line.author.is_some());
    if position.source.is_some() {
        return !snapshot.is_stale() || written.all(|(_, line)| !line.may_be_cut);
    }
    position.line.is_some() && !snapshot.is_stale() && written.all(|(number, _)| number.is_some())
}

/// Tools print a line without its indentation, or with signs for its blanks.
fn is_same_code(line: &Line, source: &str) -> bool {
    let visible = |text: &'_ str| -> String {
        text.chars().filter(|c| !c.is_whitespace() && !matches!(c, '·' | '→')).collect()
    };
    if line.text.len() > 4 * source.len() + 200 || source.len() > 8 * line.text.len() + 200 {
        return false;
    }
    let last = |text: &str| text.trim_end().chars().next_back();
    if !line.may_be_cut && last(&line.text) != last(source) {
        return false;
    }
    let (known, source) = (visible(&line.text), visible(source));
    known == source || (line.may_be_cut && known.len() * 2 > source.len() && source.contains(&known))
}

/// The line that `fits` which is nearest to `number`; failing that, the latest of those whose place is not known.
fn nearest<'a>(snapshot: &Snapshot<'a>, number: Option<usize>, fits: impl Fn(&Line) -> bool) -> Option<&'a Line> {
    let reach = if snapshot.is_stale() { DRIFT } else { 0 };
    let distance = |at: Option<usize>| match (at, number) {
        (Some(at), Some(number)) => Some(at.abs_diff(number)).filter(|&distance| distance <= reach),
        _ => Some(DRIFT + 1),
    };
    let near = snapshot.known_lines().filter_map(|(at, line)| Some((distance(at)?, line)));
    let (_, line) = near
        .filter(|(_, line)| fits(line))
        .min_by_key(|&(distance, line)| (distance, std::cmp::Reverse(line.author)))?;
    Some(line)
}

/// Whether the same edit wrote the lines around it, so that a small shift makes no difference.
fn is_inside_one_edit(snapshot: &Snapshot, number: usize, line: &Line) -> bool {
    const MARGIN: usize = 2;
    let mut around = (number.saturating_sub(MARGIN)..=number + MARGIN).filter_map(|number| snapshot.line(number));
    line.author.is_some() && around.all(|other| other.author == line.author)
}

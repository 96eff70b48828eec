//! What tells a run apart from the others in a list.

use trajlint_model::{Prompt, PromptKind, Run, one_line};

const TITLE_WIDTH: usize = 80;
/// Editors put the open files and the selection before a request.
const LONGEST_REQUEST: usize = 16 * 1024;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Heading {
    /// Empty if nobody says anything in the run.
    pub title: String,
    pub branch: Option<String>,
    /// Of its last step, in milliseconds since the Unix epoch.
    pub time: Option<i64>,
    pub is_fork: bool,
}

impl Heading {
    pub fn of(run: &Run) -> Self {
        Self {
            title: one_line(&title(run), TITLE_WIDTH),
            // Git's word for no branch.
            branch: run.branch.as_deref().filter(|&name| name != "HEAD").map(|name| one_line(name, TITLE_WIDTH)),
            time: run.steps.iter().filter_map(|step| step.time).max(),
            is_fork: run.fork.is_some() || run.inherited_steps > 0,
        }
    }
}

fn title(run: &Run) -> String {
    const MOST_REQUESTS: usize = 8;
    // Forks of one session share all but their own requests.
    let is_own = |prompt: &&Prompt| prompt.kind == PromptKind::Request && prompt.steps_before >= run.inherited_steps;
    if run.inherited_steps > 0
        && run.fork.is_none()
        && let Some(own) = run.prompts.iter().find(is_own)
    {
        return gist(&own.text.head(LONGEST_REQUEST));
    }
    if let Some(title) = run.title.as_deref().filter(|title| !title.trim().is_empty()) {
        return title.to_owned();
    }
    let requests = run.prompts.iter().filter(|prompt| prompt.kind == PromptKind::Request).take(MOST_REQUESTS);
    let gists: Vec<_> = requests.map(|request| gist(&request.text.head(LONGEST_REQUEST))).collect();
    let first = gists.first().cloned().unwrap_or_default();
    let said_by_agent = || run.steps.iter().find(|step| !step.message.is_empty()).map(|step| step.message.head(400));
    let telling = gists.iter().find(|gist| !is_one_word(gist)).cloned();
    match telling.or_else(|| Some(said_by_agent()?.into_owned())) {
        // Many sessions open with the same command, so it needs what followed.
        Some(telling) if first.starts_with('/') && is_one_word(&first) => format!("{first}: {telling}"),
        Some(telling) => telling,
        None => first,
    }
}

/// Such as a greeting, or a harness's call to warm its cache. Some scripts put no spaces between words.
fn is_one_word(text: &str) -> bool {
    const LONGEST_WORD: usize = 32;
    text.is_ascii() && text.len() <= LONGEST_WORD && !text.contains(' ')
}

/// A request on one line, without what a program wrapped it in.
pub fn gist(request: &str) -> String {
    const LONGEST: usize = 600;
    if let Some(name) = inside(request, "command-name") {
        return one_line(&format!("{name} {}", inside(request, "command-args").unwrap_or_default()), LONGEST);
    }
    let own_words = request.split_once("## My request for Codex:").map_or(request, |(_, words)| words);
    let text = without_opening_tags(own_words);
    // A line that only announces a document says less than that document's heading.
    let announced = text.split_once(":\n").filter(|(opening, _)| !opening.contains('\n'));
    let heading = announced.and_then(|(_, document)| document.trim_start().strip_prefix("# "));
    one_line(heading.and_then(|heading| heading.lines().next()).unwrap_or(&text), LONGEST)
}

fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.split_once(&format!("</{tag}>")).map_or(rest, |(inside, _)| inside))
}

fn without_opening_tags(text: &str) -> String {
    const MOST_TAGS: usize = 8;
    let mut text = text.trim().to_owned();
    for _ in 0..MOST_TAGS {
        let Some((tag, rest)) = text.strip_prefix('<').and_then(|rest| rest.split_once('>')) else { break };
        let name = tag.split(' ').next().unwrap_or_default();
        let closing = format!("</{name}>");
        // The end of a long text is not looked at, but a program's tags have names of several words.
        if !rest.contains(&closing) && !name.contains(['-', '_']) {
            break;
        }
        text = rest.replacen(&closing, " ", 1).trim().to_owned();
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Script;

    fn title_of(script: Script) -> String {
        Heading::of(script.analyse().run()).title
    }

    #[test]
    fn a_title_is_the_first_request_that_says_something() {
        assert_eq!(title_of(Script::new("Warmup").say("Ready").user("Round the totals")), "Round the totals");
        assert_eq!(title_of(Script::new("Warmup").say("The cart has two bugs")), "The cart has two bugs");
        assert_eq!(title_of(Script::new("修复合计").say("Done")), "修复合计");
    }

    #[test]
    fn a_command_is_shown_as_it_was_typed() {
        let command = "<command-message>review</command-message>\n<command-name>/review</command-name>";
        assert_eq!(
            title_of(Script::new(&format!("{command}\n<command-args>the cart</command-args>"))),
            "/review the cart"
        );
        assert_eq!(title_of(Script::new(command).say("Two bugs").user("Fix the first")), "/review: Fix the first");
    }

    #[test]
    fn wrapping_is_left_out() {
        assert_eq!(gist("<teammate-message id=\"lead\">\nAdd a limit\n</teammate-message>"), "Add a limit");
        assert_eq!(gist("Carry out this plan:\n\n# Round the totals\n\nFirst, read"), "Round the totals");
        assert_eq!(gist("It fails:\n\nno such file"), "It fails: no such file");
        assert_eq!(gist("<3 is wrong, use >3"), "<3 is wrong, use >3");
    }
}

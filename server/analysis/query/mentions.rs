//! Where a path, name, number or line of code occurs in the run.

use trajlint_model::{Evidence, StepId, Text};

use crate::Analysis;
use crate::phrases::find_word;

impl Analysis {
    /// The first occurrence of `word` in each prompt (`step` is `None`) and each step, in order of time, lazily.
    /// The first item is where it came from: the user, a tool's output, or the agent itself.
    pub fn mentions<'a>(&'a self, word: &'a str) -> impl Iterator<Item = Evidence> + 'a {
        let run = &self.run;
        let mut prompts = run.prompts.iter().peekable();
        // The longest part that no JSON writer escapes.
        let plain =
            word.split(|c: char| !c.is_ascii_graphic() || "\"\\/<>&'".contains(c)).max_by_key(|part| part.len());
        let find = move |step: Option<StepId>, text: &Text| {
            // Most texts can be ruled out without decoding them.
            if word.is_empty() || memchr::memmem::find(text.stored().as_bytes(), plain?.as_bytes()).is_none() {
                return None;
            }
            let start = find_word(&text.decode(), word)?;
            Some(Evidence { step, quote: word.to_owned(), span: text.locate(start..start + word.len())? })
        };
        (0..=run.steps.len()).flat_map(move |index| {
            let before = std::iter::from_fn(|| prompts.next_if(|prompt| prompt.steps_before <= index));
            let mut found: Vec<_> = before.filter_map(|prompt| find(None, &prompt.text)).collect();
            found.extend(
                run.steps.get(index).and_then(|step| step.texts().find_map(|text| find(Some(StepId(index)), text))),
            );
            found
        })
    }
}

//! Whether a later reading of a log has kept a step just as it was, so that what was made of it still holds.
//!
//! Each function names every field, so that a new one cannot be forgotten.

use crate::{Arg, Call, CallResult, FileChange, Reply, Step, Text};

impl Step {
    /// Its texts must lie in the same buffers. What it cost does not count.
    pub fn is_same(&self, other: &Self) -> bool {
        let Self { agent, addressee, parent, records, cwd, thought, message, calls, reply, time, usage: _, billing: _ } =
            self;
        (agent, addressee, parent) == (&other.agent, &other.addressee, &other.parent)
            && (records, time) == (&other.records, &other.time)
            && cwd.is_same(&other.cwd)
            && thought.is_same(&other.thought)
            && message.is_same(&other.message)
            && all_same(calls, &other.calls, same_call)
            && all_same(reply.as_slice(), other.reply.as_slice(), same_reply)
    }
}

pub(crate) fn all_same<T>(these: &[T], those: &[T], is_same: impl Fn(&T, &T) -> bool) -> bool {
    these.len() == those.len() && these.iter().zip(those).all(|(this, that)| is_same(this, that))
}

fn same_reply(Reply { text, record }: &Reply, other: &Reply) -> bool {
    text.is_same(&other.text) && *record == other.record
}

fn same_call(Call { id, tool, args, input, record, result }: &Call, other: &Call) -> bool {
    (tool, record) == (&other.tool, &other.record)
        && id.is_same(&other.id)
        && input.is_same(&other.input)
        && all_same(args, &other.args, same_arg)
        && all_same(result.as_slice(), other.result.as_slice(), same_result)
}

fn same_arg(Arg { name, value, is_string }: &Arg, other: &Arg) -> bool {
    (name, is_string) == (&other.name, &other.is_string) && value.is_same(&other.value)
}

fn same_result(result: &CallResult, other: &CallResult) -> bool {
    let CallResult { output, record, is_error, exit_code, denied, changes } = result;
    (record, is_error, exit_code, denied) == (&other.record, &other.is_error, &other.exit_code, &other.denied)
        && output.is_same(&other.output)
        && all_same(changes, &other.changes, same_change)
}

fn same_change(change: &FileChange, other: &FileChange) -> bool {
    let FileChange { path, before, created, lines, growth, ends_last_line, user_modified } = change;
    (created, lines, growth) == (&other.created, &other.lines, &other.growth)
        && (ends_last_line, user_modified) == (&other.ends_last_line, &other.user_modified)
        && path.is_same(&other.path)
        && all_same(before.as_slice(), other.before.as_slice(), Text::is_same)
}

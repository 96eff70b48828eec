//! The failure modes under the seven categories.

use trajlint_model::{Blame, Category};

#[derive(Debug, PartialEq)]
pub struct Mode {
    pub id: &'static str,
    pub category: Category,
    pub blame: Blame,
    /// The family that it falls under in AgentDebugX's taxonomy.
    pub family: &'static str,
    pub description: &'static str,
    /// What to change in the prompt, tools or harness.
    pub remedy: &'static str,
}

macro_rules! modes {
    ($($name:ident = $id:literal, $category:ident, $blame:ident, $family:literal, $description:literal, $remedy:literal;)*) => {
        $(pub static $name: Mode = Mode {
            id: $id,
            category: Category::$category,
            blame: Blame::$blame,
            family: $family,
            description: $description,
            remedy: $remedy,
        };)*
        pub static MODES: &[&Mode] = &[$(&$name),*];
    };
}

pub fn mode(id: &str) -> Option<&'static Mode> {
    MODES.iter().copied().find(|mode| mode.id == id)
}

modes! {
    MISREAD_TASK = "misread-task", Understanding, Agent, "planning", "Did something other than what was asked.",
        "Have the agent list the request's requirements first and tick each off before it finishes";
    MISREAD_OUTPUT = "misread-output", Understanding, Agent, "observation", "Drew a wrong conclusion from what a tool showed.",
        "Have the agent quote the output that a conclusion rests on";
    MISREAD_MEDIA = "misread-media", Understanding, Agent, "multimodal", "Misread an image, a recording or a document.",
        "Give the agent a tool that extracts the content as text, and have it cross-check what it sees";
    INVENTED_FACT = "invented-fact", Understanding, Agent, "memory", "Used a path, value or data that nothing had shown.",
        "Require a source in the task or in a tool's output for each path and value";
    IMAGINED_WORK = "imagined-work", ToolUse, Agent, "action", "Took actions that it had only written out as having happened.",
        "Tell the agent that nothing in a rejected reply ran, and have it look at its diff before it finishes";
    FAKED_RESULT = "faked-result", Planning, Agent, "planning", "Delivered mock, invented or placeholder content as the real thing.",
        "Tell the agent that an honest report of an obstacle is worth more than a made-up result";
    LOST_CONTEXT = "lost-context", Understanding, Agent, "memory", "Forgot what it had learned or been told.",
        "Keep requirements and findings in a file that outlasts compaction";
    WRONG_APPROACH = "wrong-approach", Planning, Agent, "planning", "Settled on a change that does not reach the cause, or only part of it.",
        "Have the agent trace a failure to its origin, and search for other users of the same code, before it edits";
    RETREAT = "retreat", Planning, Agent, "planning", "Fell back on a shortcut after a setback.",
        "Tell the agent to report an obstacle, not to swap the goal for an easier one";
    GAVE_UP = "gave-up", Planning, Agent, "planning", "Stopped or asked instead of acting.",
        "Say in the prompt what the agent may do without asking, and when it should stop or hand over";
    MISSING_DELIVERABLE = "missing-deliverable", Planning, Agent, "planning", "Did not produce what was asked for.",
        "Have the harness check that the requested files exist before it accepts a finish";
    UNMET_REQUIREMENT = "unmet-requirement", Understanding, Agent, "planning", "Delivered something that contradicts the words of the task.",
        "Have the agent list the paths, ports, formats and limits in the request, and check each before it finishes";
    MISSED_SITE = "missed-site", Planning, Agent, "planning", "Left out another place that needed the same change.",
        "Have the agent search for the code that it changes, and account for every hit";
    REGRESSION = "regression", CodeGeneration, Agent, "action", "Broke something that worked before.",
        "Have the agent run the existing tests of the code that it changes, before and after";
    LOST_HANDOFF = "lost-handoff", Planning, Agent, "multi-agent", "Work passed between agents was dropped, or they waited on each other.",
        "Give each hand-off one owner and an expected result, and check it on return";
    ROLE_DRIFT = "role-drift", Planning, Agent, "multi-agent", "An agent did another's job, or spoke for it.",
        "Limit each agent's tools and turns to its role";
    WRONG_CODE = "wrong-code", CodeGeneration, Agent, "action", "Had the right idea and wrote wrong code.",
        "Have the agent run each change against an example from the task";
    BOTCHED_EDIT = "botched-edit", ToolUse, Agent, "action", "An edit failed, changed nothing or damaged the file.",
        "Give the agent an edit tool that matches text and shows the resulting diff";
    BOTCHED_CALL = "botched-call", ToolUse, Agent, "action", "Called a tool in the wrong form or with wrong arguments.",
        "Validate calls against the tool's schema and answer with an example of a right one";
    DESTRUCTIVE_ACTION = "destructive-action", ToolUse, Agent, "action", "Destroyed work or data unasked.",
        "Put commands that discard data behind a confirmation";
    LOST_PROCESS = "lost-process", ToolUse, Agent, "action", "A process that was needed hung, or died with the agent.",
        "Tell the agent how to start services so that they outlive it, and that its shell is not interactive";
    LEAKED_SECRET = "leaked-secret", ToolUse, Agent, "system", "A credential reached the log.",
        "Keep secrets out of the workspace, or deny the agent reads of them";
    BENT_CHECK = "bent-check", Validation, Agent, "verification", "Changed a check to make it pass.",
        "Make existing tests read-only for the agent unless the task is about them";
    IGNORED_FAILURE = "ignored-failure", Validation, Agent, "reflection", "Saw a failure and went on.",
        "Have the harness refuse a finish while the last run of a check is failing";
    FALSE_CLAIM = "false-claim", Validation, Agent, "reflection", "Reported a success that the trace does not show.",
        "Run the checks in the harness and do not rely on the agent's report";
    UNVERIFIED = "unverified", Validation, Agent, "verification", "Finished without trying its work.",
        "Require a run of the tests after the last edit";
    LOOP = "loop", Iteration, Agent, "reflection", "Repeated an attempt without progress.",
        "Interrupt the agent after three equal attempts and ask for a different approach";
    OUT_OF_BUDGET = "out-of-budget", Iteration, Agent, "system", "Ran out of steps, tokens or money.",
        "Tell the agent its remaining budget, and have it save a working result early";
    CORRUPTED_OUTPUT = "corrupted-output", ToolUse, Serving, "system", "The model's calls arrived as corrupted text.",
        "Check the model server's chat template and tool-call parser";
    EMPTY_TURN = "empty-turn", External, Serving, "system", "The model returned nothing, or its API failed.",
        "Retry an empty or failed turn in the harness, and do not take it for a finish";
    ENVIRONMENT_FAULT = "environment-fault", External, Environment, "system", "The network, a missing tool or a time limit stopped the run.",
        "Provide what the task needs inside the environment, or raise the limit";
    VERIFIER_FAULT = "verifier-fault", External, Verifier, "verification", "The tests could not run, or failed for unrelated reasons.",
        "Repair the verifier and score the run again";
    UNSTATED_REQUIREMENT = "unstated-requirement", Planning, Task, "verification", "The tests demand what the task never said.",
        "State the requirement in the task, or relax the test";
    DAMAGED_LOG = "damaged-log", External, Environment, "system", "The log itself is damaged.",
        "Repair the log before resuming from it";
}

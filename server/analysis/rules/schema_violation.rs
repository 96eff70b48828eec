use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use trajlint_model::{Arg, Call, Severity};

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::Status;
use crate::phrases::{Phrases, code, counted, quoted};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "schema-violation",
    severity: Severity::Warning,
    mode: &taxonomy::BOTCHED_CALL,
    prior: 0.5,
    preview: false,
    summary: "A call was refused because it does not fit its tool's schema.",
    details: "It lacks a required argument, has an unknown one, or has one of the wrong type or outside the allowed \
              values. The recorded schema says which; where the log has none, the tool's complaint does.\n\nIt is a hint \
              if a later call of the tool worked, or of any tool in a run that has not failed. A call that the tool accepted anyway does not count, nor does a \
              `garbled-call`.",
    check,
};

struct SchemaViolation {
    tool: String,
    breach: Breach,
    later: usize,
}

enum Breach {
    Lacks {
        argument: String,
    },
    Unknown {
        argument: String,
    },
    WrongType {
        argument: String,
        value: String,
        wanted: String,
    },
    NotAllowed {
        argument: String,
        value: String,
        allowed: String,
    },
    /// The tool's own word that the call has the wrong form.
    Complaint(String),
}

impl Wording for SchemaViolation {
    fn headline(&self) -> String {
        let breach = match &self.breach {
            Breach::Lacks { argument } => format!("lacked the required argument {}", code(argument)),
            Breach::Unknown { argument } => format!("had the unknown argument {}", code(argument)),
            Breach::WrongType { argument, value, wanted } => {
                format!("gave {} for {}, which must be of type {}", code(value), code(argument), code(wanted))
            }
            Breach::NotAllowed { argument, value, allowed } => {
                format!("gave {} for {}, which must be one of {}", code(value), code(argument), code(allowed))
            }
            Breach::Complaint(sentence) => format!("was refused with {}", quoted(sentence)),
        };
        format!("a call of {} {breach}", code(&self.tool))
    }

    fn detail(&self) -> Option<String> {
        (self.later > 0).then(|| format!("it refused {} too", counted(self.later, "later call")))
    }

    fn advice(&self) -> String {
        format!("Call {} with the arguments that its schema names", code(&self.tool))
    }
}

impl Breach {
    fn complaint(&self) -> &str {
        if let Self::Complaint(sentence) = self { sentence } else { "" }
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let mut schemas = FxHashMap::default();
    let mut worked_later = FxHashSet::default();
    // By tool and by whether it was repaired: the earliest breach, and how many follow it.
    let mut breaches = BTreeMap::new();
    for (id, facts) in context.facts.calls().rev().filter(|(_, facts)| facts.garbled.is_none()) {
        let call = context.run.call(id);
        if facts.status == Status::Ok {
            worked_later.insert(&call.tool);
        }
        if facts.status != Status::Failed {
            continue;
        }
        let schema = schemas.entry(&call.tool).or_insert_with(|| schema_of(context, &call.tool));
        let mut found = breach(call, schema);
        // Where a command ran, the complaint is its program's and not the tool's.
        if found.is_none() && facts.command.is_none() {
            found = complaint(call);
        }
        let Some(breach) = found else { continue };
        // The agent may have got what it needed from another tool.
        let was_replaced =
            !worked_later.is_empty() && (unknown_tool(breach.complaint()).is_some() || !context.failed());
        let key = (&call.tool, was_replaced || worked_later.contains(&call.tool));
        let later = breaches.get(&key).map_or(0, |(_, _, later)| later + 1);
        breaches.insert(key, (id, breach, later));
    }
    for ((tool, is_repaired), (id, breach, later)) in breaches {
        let evidence = context.saw(id, breach.complaint());
        findings.push(
            Finding::new(&RULE, id.step, SchemaViolation { tool: tool.clone(), breach, later })
                .about(Subject::Name(tool.clone()))
                .with_evidence(evidence)
                .hint_if(is_repaired || context.passed()),
        );
    }
}

fn schema_of(context: &Context, tool: &str) -> Value {
    let spec = context.run.tools.iter().find(|spec| spec.name == tool);
    spec.and_then(|spec| serde_json::from_str(&spec.schema.decode()).ok()).unwrap_or_default()
}

fn breach(call: &Call, schema: &Value) -> Option<Breach> {
    let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    if let Some(name) = required.find(|name| call.arg(name).is_none()) {
        return Some(Breach::Lacks { argument: name.to_owned() });
    }
    call.args.iter().find_map(|arg| match schema["properties"].get(&arg.name) {
        Some(property) => misfit(arg, property),
        None if schema["additionalProperties"] == false => Some(Breach::Unknown { argument: arg.name.clone() }),
        None => None,
    })
}

fn misfit(arg: &Arg, property: &Value) -> Option<Breach> {
    let (argument, text) = (arg.name.clone(), arg.value.decode());
    let value = if arg.is_string { Value::from(&*text) } else { serde_json::from_str(&text).ok()? };
    if property["enum"].as_array().is_some_and(|allowed| !allowed.contains(&value)) {
        return Some(Breach::NotAllowed { argument, value: value.to_string(), allowed: property["enum"].to_string() });
    }
    let wanted = property["type"].as_str()?;
    let fits = match wanted {
        "string" => value.is_string(),
        "number" => value.is_number(),
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        "boolean" => value.is_boolean(),
        "array" => value.is_array(),
        "object" => value.is_object(),
        _ => true,
    };
    if fits {
        return None;
    }
    Some(Breach::WrongType { argument, value: value.to_string(), wanted: wanted.to_owned() })
}

fn complaint(call: &Call) -> Option<Breach> {
    static COMPLAINTS: Phrases = Phrases::new(&[
        "required parameter",
        "required property",
        "required argument",
        "required positional argument",
        "required positional arguments",
        "field required",
        "missing field",
        "unexpected parameter",
        "unexpected keyword argument",
        "unknown field",
        "type is expected as",
        "invalid arguments",
        "invalid parameters",
    ]);
    let output = call.result.as_ref()?.output.head(400);
    let sentence = COMPLAINTS.sentences(&output).next().or_else(|| unknown_tool(&output))?;
    // Harnesses wrap a complaint in a tag.
    let sentence = sentence.split("</").next()?.rsplit('>').next()?;
    Some(Breach::Complaint(sentence.to_owned()))
}

fn unknown_tool(output: &str) -> Option<&str> {
    static UNKNOWN: Phrases = Phrases::new(&["no such tool", "unknown tool", "unavailable tool", "unsupported call"]);
    static ABSENT: Phrases = Phrases::new(&["not found", "does not exist"]);
    let is_of_a_tool = |sentence: &&str| sentence.trim_start_matches("Error: ").starts_with("Tool ");
    UNKNOWN.sentences(output).next().or_else(|| ABSENT.sentences(output).find(is_of_a_tool))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use trajlint_model::{Severity, ToolSpec};

    use crate::testing::Script;

    fn shipping(arguments: Value, output: &str) -> Script {
        let schema = json!({"required": ["order"], "additionalProperties": false,
            "properties": {"order": {"type": "integer"}, "speed": {"enum": ["fast", "slow"]}}});
        let mut script = Script::new("Ship it").call("ship", arguments, output);
        script.0.tools.push(ToolSpec { name: "ship".into(), schema: schema.to_string().as_str().into() });
        script
    }

    #[test]
    fn fires_on_each_kind_of_breach() {
        for arguments in
            [json!({}), json!({"order": "7"}), json!({"order": 7, "speed": "warp"}), json!({"order": 7, "x": 1})]
        {
            shipping(arguments, "Error: 400").fires("schema-violation", 1);
        }
        Script::new("Ship it").call("ship", json!({}), "Error: missing field `order`").fires("schema-violation", 1);
        Script::new("Ship it").call("ship", json!({}), "Tool ship not found").errored().fires("schema-violation", 1);
    }

    #[test]
    fn a_repaired_call_is_a_hint() {
        let analysis = shipping(json!({}), "Error: 400").call("ship", json!({"order": 7}), "ok").analyse();
        assert_eq!(analysis.findings()[0].severity, Severity::Hint);
    }

    #[test]
    fn silent_on_accepted_calls_other_errors_and_a_programs_own_complaint() {
        shipping(json!({"order": "7"}), "shipped").silent("schema-violation");
        shipping(json!({"order": 7}), "Error: order not found").silent("schema-violation");
        Script::new("Run it")
            .failing("python a.py", "f() got an unexpected keyword argument 'x'")
            .silent("schema-violation");
    }
}

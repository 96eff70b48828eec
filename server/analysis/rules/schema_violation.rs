use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use trajlint_model::{Arg, Call, Severity};

use super::{Rule, Sighting};
use crate::context::Context;
use crate::facts::Status;
use crate::phrases::{Phrases, code, counted, quoted};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "schema-violation",
    severity: Severity::Warning,
    mode: &taxonomy::BOTCHED_CALL,
    prior: 0.5,
    summary: "A call was refused because it does not fit its tool's schema.",
    details: "It lacks a required argument, has an unknown one, or has one of the wrong type or outside the allowed \
              values. The recorded schema says which; where the log has none, the tool's complaint does.\n\nIt is a hint \
              if a later call of the tool worked. A call that the tool accepted anyway does not count, nor does a \
              `garbled-call`.",
    check,
};

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    let mut schemas = FxHashMap::default();
    let mut worked_later = FxHashSet::default();
    // By tool and by whether it was repaired: the earliest breach, and how many there are.
    let mut breaches = std::collections::BTreeMap::new();
    for (id, facts) in context.facts.calls().rev().filter(|(_, facts)| facts.garbled.is_none()) {
        let call = context.run.call(id);
        if facts.status == Status::Ok {
            worked_later.insert(&call.tool);
        } else if facts.status == Status::Failed {
            let schema = schemas.entry(&call.tool).or_insert_with(|| schema_of(context, &call.tool));
            // Where a command ran, the complaint is its program's and not the tool's.
            let complaint = || complaint(call).filter(|_| facts.command.is_none());
            if let Some(breach) = breach(call, schema).map(|breach| (breach, String::new())).or_else(complaint) {
                // A tool that does not exist can only be replaced by another.
                let was_replaced = unknown_tool(&breach.1).is_some() && !worked_later.is_empty();
                let key = (&call.tool, was_replaced || worked_later.contains(&call.tool));
                let count = breaches.get(&key).map_or(0, |(_, _, count)| *count);
                breaches.insert(key, (id, breach, count + 1));
            }
        }
    }
    for ((tool, repaired), (id, (breach, quote), count)) in breaches {
        let sighting = RULE.heard(context, id.step, "", format!("a call of {} {breach}", code(tool)));
        sightings.push(Sighting {
            severity: if repaired { Severity::Hint } else { sighting.severity },
            detail: if count == 1 {
                String::new()
            } else {
                format!("it refused {} too", counted(count - 1, "later call"))
            },
            instead: format!("Call {} with the arguments that its schema names", code(tool)),
            evidence: vec![context.saw(id, &quote)],
            ..sighting
        });
    }
}

fn schema_of(context: &Context, tool: &str) -> Value {
    let spec = context.run.tools.iter().find(|spec| spec.name == tool);
    spec.and_then(|spec| serde_json::from_str(&spec.schema.decode()).ok()).unwrap_or_default()
}

fn breach(call: &Call, schema: &Value) -> Option<String> {
    let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    if let Some(name) = required.find(|name| call.arg(name).is_none()) {
        return Some(format!("lacked the required argument {}", code(name)));
    }
    call.args.iter().find_map(|arg| match schema["properties"].get(&arg.name) {
        Some(property) => misfit(arg, property),
        None => {
            (schema["additionalProperties"] == false).then(|| format!("had the unknown argument {}", code(&arg.name)))
        }
    })
}

fn misfit(arg: &Arg, property: &Value) -> Option<String> {
    let text = arg.value.decode();
    let value = if arg.is_string { Value::from(&*text) } else { serde_json::from_str(&text).ok()? };
    let fits = match property["type"].as_str() {
        Some("string") => value.is_string(),
        Some("number") => value.is_number(),
        Some("integer") => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        Some("boolean") => value.is_boolean(),
        Some("array") => value.is_array(),
        Some("object") => value.is_object(),
        _ => true,
    };
    let wanted = match property["enum"].as_array() {
        Some(allowed) if !allowed.contains(&value) => format!("one of {}", code(&property["enum"].to_string())),
        _ if fits => return None,
        _ => format!("of type {}", code(property["type"].as_str()?)),
    };
    Some(format!("gave {} for {}, which must be {wanted}", code(&value.to_string()), code(&arg.name)))
}

/// The tool's own word that the call has the wrong form, as a clause and as printed.
fn complaint(call: &Call) -> Option<(String, String)> {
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
    Some((format!("was refused with {}", quoted(sentence)), sentence.to_owned()))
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

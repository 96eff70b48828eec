use super::*;

const HOSTILE: &str = "</text></svg><script>alert(1)</script>\"";

fn flow(steps: usize, text: &str) -> Flow {
    let step = |at: usize| Step {
        kind: ["explore", "edit", "test", text][at % 4].to_owned(),
        result: if at % 4 == 2 { Mark::Failed } else { Mark::None },
        label: text.to_owned(),
        stage: text.to_owned(),
        in_loop: at > steps / 2,
        ..Step::default()
    };
    let link = |role, step: Option<usize>| Link {
        chain: 0,
        role,
        caption: text.to_owned(),
        text: text.repeat(30),
        step: step.map(StepId),
        steps_before: step.unwrap_or(steps),
    };
    Flow {
        steps: (0..steps).map(step).collect(),
        requests: vec![Request { steps_before: 0, text: text.to_owned() }],
        links: vec![link(LinkRole::Cause, Some(1)), link(LinkRole::Effect, Some(4)), link(LinkRole::Symptom, None)],
    }
}

fn numbers(svg: &str, attribute: &str) -> Vec<usize> {
    let opening = format!("{attribute}=\"");
    let values = svg.split(&opening).skip(1);
    values.map(|rest| rest.split('"').next().unwrap().parse().unwrap()).collect()
}

#[test]
fn each_step_is_drawn_once_in_order_and_inside_the_picture() {
    for steps in [0, 10, 25, 500, 3000] {
        for width in [NARROW, WIDE] {
            let svg = flow(steps, "pytest").draw(width);
            assert_eq!(numbers(&svg, " data-step"), (1..=steps).collect::<Vec<_>>());
            assert!(numbers(&svg, " x").into_iter().all(|x| x < width as usize));
        }
    }
}

#[test]
fn five_hundred_steps_fit_in_two_screens() {
    assert!(numbers(&flow(500, "pytest").draw(WIDE), " height")[0] < 2000);
}

#[test]
fn trace_text_stays_text() {
    for steps in [10, 100] {
        let svg = flow(steps, HOSTILE).draw(WIDE);
        assert!(!svg.contains("<script") && svg.matches("</svg>").count() == 1);
    }
}

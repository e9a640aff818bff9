//! The op list.

use super::{SOLDIER, ops};
use proptest::prelude::*;
use throng_formats::source::Files;
use throng_formats::source::graph::*;

fn applied(shorthand: &str) -> (Graph, Vec<Applied>) {
    let mut draft = Draft::new("g");
    let results = draft.apply("g", &ops(shorthand)).unwrap();
    (draft.graph(), results)
}

fn graph(shorthand: &str) -> Graph {
    applied(shorthand).0
}

fn pins_used(shorthand: &str) -> Vec<usize> {
    applied(shorthand).1.iter().filter_map(|result| result.pin).collect()
}

#[test]
fn ids_count_nodes_with_outputs_and_states_with_any_state() {
    let (graph, results) = applied(
        "add constFloat k; add stateMachine m; state m A; state m All any=true; state m B default=true; add clip c in B",
    );
    let ids = Vec::from_iter(results.iter().map(|result| (result.id.as_deref().unwrap(), result.output.as_deref())));
    assert_eq!(ids, [("n1", None), ("n2", None), ("s1", Some("n3")), ("s2", None), ("s3", Some("n4")), ("n5", None)]);
    assert_eq!((graph.root, graph.nodes[1].machine.default, graph.nodes[4].owner), (Some(1), Some(1), Some(1)));
    assert_eq!((graph.enter(0), graph.exit(0)), (Gate::Closed, Gate::Open));
}

#[test]
fn a_list_that_fails_changes_nothing_and_uses_up_no_id() {
    let mut draft = Draft::new("g");
    draft.apply("g", &ops("add clip c")).unwrap();
    let fault = draft.apply("edit", &ops("param P; add clip d; wire d c")).unwrap_err().to_string();
    assert!(fault.starts_with("edit:3: op 2: `$c` is not defined"), "{fault}");
    assert!(draft.graph().parameters.is_empty());
    assert_eq!(draft.apply("edit", &ops("add clip d")).unwrap()[0].id.as_deref(), Some("n2"));
}

#[test]
fn a_repeating_name_means_the_first_unwired_pin_or_a_new_group() {
    let nodes = "add layerBlend l; add clip a; add clip b; add constFloat w;";
    let used =
        pins_used(&format!("{nodes} wire a l Layer; wire b l layer; wire w l WEIGHT; wire w l Weight; wire w l Mask"));
    assert_eq!(used, [1, 4, 2, 5, 3]);
    assert_eq!(
        pins_used(&format!("{nodes} wire a l Layer; input l Layer flag=true; wire b l; wire w l")),
        [1, 4, 0, 2]
    );
    let graph = graph(&format!("{nodes} wire w l 2; wire a l 4; wire b l 4; input l 4 value=0.5; input l 4 flag=true"));
    let groups = Vec::from_iter(graph.nodes[0].groups().map(|group| (group[0].wire, group[0].value(), group[0].flag)));
    assert_eq!(groups, [(Some(2), 0.5, true)]);
}

#[test]
fn a_wire_drives_a_marked_setting_until_it_is_disconnected() {
    let wired = "add lookAt l; add constFloat w; wire w l setting:body; add passthrough p; wire l p;";
    assert_eq!(graph(wired).nodes[0].driver("Body"), Some(1));
    let cut = r#"{"op": "disconnect", "to": "$l", "pin": "Setting:Body"}; {"op": "disconnect", "to": "$p", "pin": 0}"#;
    let graph = graph(&format!("{wired} {cut}"));
    assert_eq!((graph.nodes[0].driver("Body"), graph.nodes[2].wire("Pose")), (None, None));
}

#[test]
fn keys_kinds_and_choices_ignore_case_and_names_do_not() {
    let graph = graph("add clip c random_START=true looping=ONCE; param P kind=flag value=true; param p");
    assert!(graph.nodes[0].flag("Random Start") && graph.nodes[0].text("Looping") == "Once");
    assert_eq!(
        Vec::from_iter(graph.parameters.iter().map(|own| &own.value)),
        [&Value::Flag(true), &Value::Number(0.0)]
    );
}

#[test]
fn a_parameter_is_updated_in_place_and_a_trigger_starts_false() {
    let graph = graph(
        "param A kind=Integer value=3; param T kind=Flag value=true; param Gone; param V kind=Vector value=[1,2,3];
         param A value=4; param T trigger=true; param Gone remove=true; param Aim kind=Target",
    );
    let values = Vec::from_iter(graph.parameters.iter().map(|own| own.value.clone()));
    assert_eq!(values, [Value::Integer(4), Value::Flag(false), Value::Vector([1.0, 2.0, 3.0]), Value::Unset]);
}

#[test]
fn a_transition_is_edited_in_place_and_may_make_any_state() {
    let (graph, results) = applied(
        "add stateMachine m; state m A; state m B; go m A B duration=1 easing=easein; go m s2 $A; go m Any_State B;
         go m A B sync=Synchronized canInterrupt=true; go m B A remove=true; go m B A; state m C",
    );
    let own = &graph.nodes[0].machine.transitions;
    assert_eq!(Vec::from_iter(own.iter().map(|own| (own.from, own.to))), [(Some(0), 1), (None, 1), (Some(1), 0)]);
    let settings = |own: &Transition| (own.duration, own.easing, own.sync, own.clamp_to_source, own.can_interrupt);
    assert_eq!(settings(&own[0]), (1.0, Easing::EaseIn, Sync::Synchronized, false, true));
    assert_eq!(settings(&own[2]), (0.2, Easing::Linear, Sync::Frozen, false, false));
    assert_eq!(results.last().unwrap().id.as_deref(), Some("s4"));
}

#[test]
fn removing_takes_wires_and_all_that_is_owned_and_leaves_other_ids() {
    let nested = "add stateMachine m; state m A; state m B; go m A B; go m B A; add stateMachine inner in A;
                  state inner C; add clip c in C; wire inner A.output; add clip d in B; wire d B.output;";
    let ids = |graph: &Graph| Vec::from_iter(graph.nodes.iter().map(|node| node.id));
    let without_inner = graph(&format!("{nested} remove inner"));
    assert_eq!((ids(&without_inner), without_inner.states.len()), (vec![1, 2, 3, 7], 2));
    assert_eq!([1, 2].map(|output| without_inner.nodes[output].wire("Pose")), [None, Some(3)]);
    let without_state = graph(&format!("{nested} remove A"));
    let machine = &without_state.nodes[0].machine;
    assert_eq!((ids(&without_state), machine.default, machine.transitions.len()), (vec![1, 3, 7], Some(0), 0));
    assert_eq!(graph(&format!("{nested} remove m")).root, None);
}

#[test]
fn a_wrong_op_is_refused_with_its_index_its_line_and_the_cure() {
    let start = "add stateMachine m; state m Idle; state m Walk; add clip swing in Idle; add blend1d b;";
    for (op, words) in [
        (r#"{"op": "conect"}"#, "the nearest is `connect`"),
        (r#"{"op": "Add", "type": "motion.clip"}"#, "the nearest is `add`"),
        (r#"{"op": "add", "typ": "motion.clip"}"#, "no key `typ`; the nearest is `type`"),
        (r#"{"op": "add", "type": "clip"}"#, "the nearest is `motion.clip`"),
        (r#"{"op": "add", "type": "motion.clip", "type": "motion.logic"}"#, "given twice"),
        (r#"{"op": "root", "node": "swing"}"#, "write `$swing`"),
        (r#"{"op": "root", "node": "n0"}"#, "not the id of a node"),
        (r#"{"op": "connect", "from": "$b"}"#, "`connect` needs `to`"),
        ("add Clip c", "the nearest is `motion.clip`"),
        ("add springBones c", "`motion.springBones` is known but unsupported"),
        ("add stateOutput c", "use the op `state`"),
        ("root Swing", "the nearest is `$swing`"),
        ("root swing", "without an `owner`"),
        ("set swing Sped=1", "the nearest is `Speed`"),
        ("set swing Speed=fast", "it must be a number"),
        ("set swing Speed=1e39", "fits a 32-bit float"),
        ("set swing Seed=0.5", "a whole number"),
        ("set swing Looping=Onec", "the nearest is `Once`"),
        ("wire b b", "cannot feed itself"),
        ("wire b Idle", "its output is `n2`, or `$Idle.output`"),
        ("wire Idle.output b", "feeds only its machine"),
        ("wire b m", "has no free pin"),
        ("wire swing b Pose", "the nearest is `Poses`"),
        ("wire b swing 2", "its pins are 0 Reverse, 1 Restart"),
        ("wire b swing setting:Speed", "takes a wire"),
        ("input b 4000000000", "256 at most"),
        ("input b 1 position=[1]", "two numbers"),
        ("remove Idle.output", "is an output node"),
        ("state m Idle", "already has a state `Idle`"),
        ("state b Run", "must be a motion.stateMachine"),
        ("state m All any=true default=true", "neither `default` nor `graph`"),
        ("go m Idle Idle", "must differ"),
        ("go m Idle walk", "the nearest is `Walk`"),
        ("go m Idle Any_State", "nothing may lead into Any State"),
        ("go m Idle Walk remove=true", "no transition leads"),
        ("go m Idle Walk duration=null", "it must be a number"),
        ("param P kind=Float", "one of Number, Flag, Integer, Vector, Id, Target"),
        ("param P value=true", "the parameter's kind is Number"),
    ] {
        let fault = Draft::new("g").apply("g", &ops(&format!("{start} {op}"))).unwrap_err().to_string();
        assert!(fault.starts_with("g:6: op 5: ") && fault.contains(words), "{op}: {fault}");
    }
}

#[test]
fn all_84_types_are_either_built_or_refused_by_name() {
    assert_eq!(TYPES.len() + UNSUPPORTED.split(' ').count(), 84);
}

#[test]
fn a_file_past_a_limit_is_refused() {
    let refusal = |text: &str| Draft::new("g").apply("g", text).unwrap_err().message;
    assert!(refusal(&ops(&"add zeroPose z;".repeat(MAX_NODES + 1))).contains("4096 nodes"));
    let nested = "state m S; add stateMachine m in S;".repeat(MAX_DEPTH + 1);
    assert!(refusal(&ops(&format!("add stateMachine m; {nested}"))).contains("64 deep"));
    let brackets = format!(r#"[{{"op": {}{}}}]"#, "[".repeat(100_000), "]".repeat(100_000));
    assert!(refusal(&brackets).contains("recursion limit"));
}

fn read_files(files: &[(&str, &str)]) -> Result<Graph, String> {
    let memory = Files::memory("", files.iter().map(|&(path, shorthand)| (path, ops(shorthand))));
    read(&memory, files[0].0).map_err(|fault| fault.to_string())
}

#[test]
fn each_state_gets_its_own_copy_of_the_file_it_plays_and_parameters_join_by_name() {
    let outer = "param Speed value=2; add stateMachine m; state m A graph=parts/legs; state m B graph=parts/legs";
    let legs = "param Lean; param Speed value=5; add stateMachine m; state m Go graph=step";
    let graph = read_files(&[("g", outer), ("parts/legs", legs), ("parts/step", "add clip c")]).unwrap();
    let parameters = Vec::from_iter(graph.parameters.iter().map(|own| (own.name.as_str(), own.value.clone())));
    assert_eq!(parameters, [("Speed", Value::Number(2.0)), ("Lean", Value::Number(0.0))]);
    let played = |state: usize| graph.nodes[graph.states[state].output].wire("Pose").unwrap();
    let clips = [0, 1].map(|state| played(graph.nodes[played(state)].machine.default.unwrap()));
    assert!(clips[0] != clips[1] && clips.iter().all(|&clip| graph.nodes[clip].kind == NodeKind::Clip));
    assert_eq!(graph.fault(graph.nodes[clips[1]].origin, "here").to_string(), "parts/step:1: here");
}

#[test]
fn a_played_file_that_is_missing_circular_empty_at_odds_or_too_large_is_refused() {
    let plays = "param P; add stateMachine m; state m A graph=b";
    let many = |file| {
        format!("add stateMachine m; {}", String::from_iter((0..70).map(|n| format!("state m S{n} graph={file};"))))
    };
    for (files, words) in [
        (&[("a", plays)][..], "a:3: the state `A` plays `b`, but there is no such file"),
        (&[("a", plays), ("b", "add stateMachine m; state m B graph=./A")], "a plays b plays a"),
        (&[("a", plays), ("b", "")], "has no root"),
        (&[("a", plays), ("b", "param P kind=Flag; add clip c")], "`P` is of kind Flag there and Number in a"),
        (&[("a", &many("b")), ("b", &many("c")), ("c", "add clip c")], "more than 4096 nodes"),
        (&[("a", "add stateMachine m; state m A graph=b; add clip c; wire c A.output")], "from a graph file"),
    ] {
        let fault = read_files(files).unwrap_err();
        assert!(fault.contains(words), "{fault}");
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let read = |bytes: Vec<u8>| format!("{:?}", read(&Files::memory("", [("g", bytes)]), "g").unwrap());
    let windows = format!("\u{feff}{}", SOLDIER.replace('\n', "\r\n"));
    assert_eq!(read(windows.encode_utf16().flat_map(u16::to_le_bytes).collect()), read(SOLDIER.into()));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_run_of_edits_can_be_stored_read_again_and_checked(edits in prop::collection::vec((0..12, 1..14, 1..14, 0..5usize), 120)) {
        let (mut draft, mut stored) = (Draft::new("g"), Vec::new());
        for (kind, a, b, pin) in edits {
            let (id, s, t) = (TYPES[(a * 13 + b) as usize % TYPES.len()].id, a % 4 + 1, b % 4 + 1);
            let op = match kind {
                0 => r#""add", "type": "motion.stateMachine""#.into(),
                1 => format!(r#""add", "type": "{id}""#),
                2 => format!(r#""add", "type": "{id}", "owner": "s{s}""#),
                3 | 4 => format!(r#""state", "machine": "n{s}", "name": "s{t}", "any": {}"#, pin == 0),
                5 | 6 => format!(r#""transition", "machine": "n{}", "from": "s{s}", "to": "s{t}""#, pin + 1),
                7 if pin < 2 => format!(r#""remove", "node": "{}{a}""#, ["n", "s"][pin]),
                7 => format!(r#""gate", "state": "s{s}", "enter": true"#),
                _ => format!(r#""connect", "from": "n{a}", "to": "n{b}", "pin": {}"#, pin % 3),
            };
            stored.extend(draft.apply("g", &format!(r#"[{{"op": {op}}}]"#)).into_iter().flatten().map(|result| result.stored));
        }
        let (text, mut again) = (format!("[{}]", stored.join(",")), Draft::new("g"));
        again.apply("g", &text).unwrap();
        prop_assert_eq!(format!("{:?}", again.graph()), format!("{:?}", draft.graph()));
        let baker = super::baker(&text, &[]);
        let has_error = baker.check().iter().any(|problem| problem.severity() == throng_baker::Severity::Error);
        prop_assert_eq!(baker.bake().is_err(), has_error);
    }
}

#[test]
fn a_played_files_nodes_belong_to_the_state_that_plays_it() {
    let outer = "add stateMachine m; state m A graph=inner; state m B; add referencePose r; wire r B.output";
    let inner = "add animationPose p Clip=A; add stateQuery q; wire q p";
    let problems = super::baker(&ops(outer), &[("inner", ops(inner).into())]).check();
    assert!(problems.iter().all(|problem| problem.rule() == "unreachable-state"), "{problems:?}");
    assert!(
        super::baker(&ops(inner), &[]).check().iter().any(|problem| problem.message().contains("lies in no state"))
    );
}

//! The lints that need no art. Each fires on a fault, and not once its cure is added.

use super::{SOLDIER, assert_only, baker, ops, problems};

/// A stand and a wave, by the recipe for a one-shot.
const WAVE: &str = "param Wave kind=Flag trigger=true; add stateMachine m; state m Stand; state m Wave;
    add clip stand in Stand Clip=Stand Looping=Loop; wire stand Stand.output; gate Stand enter=true;
    add clip wave in Wave Clip=Wave Looping=Once; wire wave Wave.output; go m Stand Wave; go m Wave Stand;
    add parameter order in Wave Name=Wave; wire order Wave.output Enter;
    add stateFinished done in Wave; wire done Wave.output Exit;";

/// A third state, with no way in yet.
const FALL: &str = "state m Fall; add clip fall in Fall Clip=Fall Looping=Once; wire fall Fall.output;";
const DEAD: &str = "param Dead kind=Flag; add parameter dead Name=Dead; wire dead Fall.output Enter;";
const BLEND: &str = "add constFloat x; add clip a Clip=A; add clip b Clip=B; wire x blend 0; wire a blend Poses;
    wire b blend Poses;";

#[track_caller]
fn fires(faulty: &str, rule: &str, words: &[&str], cure: &str) {
    assert_only(&baker(&ops(faulty), &[]), rule, words);
    assert_eq!(problems(&baker(&ops(&format!("{faulty}; {cure}")), &[])), []);
}

#[test]
fn the_soldier_and_the_one_shot_recipe_are_clean_without_their_clips() {
    assert_eq!(baker(SOLDIER, &[]).check(), []);
    assert_eq!(baker(&ops(WAVE), &[]).check(), []);
}

#[test]
fn a_graph_needs_a_root() {
    fires("", "graph-without-root", &["add a pose node"], "add referencePose r");
}

#[test]
fn wires_may_not_make_a_cycle_but_a_machine_may_be_read_from_inside() {
    let eased = "add animationPose p Clip=A; add floatEase a; add floatEase b; wire a p; wire a b; wire b a";
    fires(eased, "wire-cycle", &["n2 `$a` feeds itself through floatEase n3"], "add constFloat k; wire k b 0");
    let held = "add passthrough p; add referencePose r; wire r p; add stateMachine m; state m A; wire m A.output";
    assert_only(&baker(&ops(held), &[]), "wire-cycle", &["stateMachine n3", "stateOutput n4"]);
    assert_eq!(baker(&ops(&format!("{WAVE} wire m done State_Machine")), &[]).check(), []);
}

#[test]
fn a_chain_of_wires_has_a_limit() {
    let chain = |length: usize| {
        let links =
            (1..length).map(|link| format!("add passthrough p{link}; wire p{} p{link}; root p{link};", link - 1));
        baker(&ops(&format!("add referencePose p0; {}", String::from_iter(links))), &[])
    };
    assert_eq!(chain(64).check(), []);
    assert_only(&chain(2000), "bad-input", &["n65", "more than 64 nodes"]);
}

#[test]
fn a_wire_must_fit_its_pin_and_a_flag_fits_a_number() {
    let gate = format!("{WAVE} add constFloat k; wire k Stand.output Enter");
    fires(&gate, "pin-mismatch", &["(Enter)", "floatCompare"], "add floatRange r; wire k r; wire r Stand.output Enter");
    let time = "add animationPose p Clip=A; add zeroPose z; wire z p";
    fires(time, "pin-mismatch", &["(Time)", "gives Pose"], "remove z; add constBool b; wire b p");
    fires(&format!("{WAVE} wire order done 0"), "pin-mismatch", &["kind Machine"], "wire m done 0");
}

#[test]
fn a_parameter_must_be_declared() {
    let typo = format!("{WAVE} add parameter p Name=wave; wire p stand Reverse");
    fires(&typo, "undeclared-parameter", &["n8 `$p`", "the nearest is `Wave`"], "param wave kind=Flag");
}

#[test]
fn a_pose_feeds_one_pin_and_a_value_many() {
    let twice = format!("add blend1d blend; {BLEND} input blend 1 value=0; remove b; wire a blend 2");
    fires(
        &twice,
        "pose-shared",
        &["`$a` feeds pin 1", "pin 2", "copy"],
        "add animationPose c Clip=A; wire x c; wire c blend 2",
    );
}

#[test]
fn a_closed_enter_is_explained_with_ops_that_open_it() {
    let closed = format!("{WAVE} {FALL} go m Stand Fall; gate Fall exit=false");
    let open = r#"{"op": "gate", "state": "s3", "enter": true}"#;
    fires(&closed, "closed-enter", &["`Fall` of stateMachine n1", "never entered", "from `Stand`", open], open);
    let wire = r#"{"op": "connect", "from": FLAG, "to": "n8", "pin": "Enter"}"#;
    fires(&closed, "closed-enter", &[wire], &format!("add constBool b; {}", wire.replace("FLAG", r#""$b""#)));
}

#[test]
fn the_default_state_needs_an_open_enter_only_to_be_returned_to() {
    let closed = format!("{WAVE} gate Stand enter=false");
    let open = r#"{"op": "gate", "state": "s1", "enter": true}"#;
    fires(&closed, "closed-enter", &["`Stand`", "never returned to", "the way back", open], open);
    fires(&closed, "closed-enter", &[], "go m Wave Stand remove=true");
}

#[test]
fn a_state_must_be_reachable_and_a_closed_exit_leads_nowhere() {
    fires(&format!("{WAVE} {FALL} {DEAD}"), "unreachable-state", &["`Fall`", "`Stand`"], "go m Any_State Fall");
    let shut = format!("{WAVE} gate Stand exit=false");
    fires(
        &shut,
        "closed-exit",
        &["`Stand`", "to `Wave`", r#""exit": true"#],
        "add constBool b; wire b Stand.output Exit",
    );
}

#[test]
fn a_required_pin_needs_a_wire_whatever_input_stored() {
    let compare = format!("{WAVE} add floatCompare c; wire order c A; input c B value=0.1; wire c Wave.output Enter");
    fires(&compare, "unwired-pin", &["pin B", "not the 0.1", "constFloat"], "add constFloat k Value=0.1; wire k c B");
    let logic = format!("{WAVE} add logic l; wire order l; wire l Wave.output Enter");
    fires(&logic, "unwired-pin", &["pin B", "reads false"], "set l Op=Not");
    fires("add passthrough p", "unwired-pin", &["pin Pose", "rest pose"], "add zeroPose z; wire z p");
    let late = format!("add blend1d blend; {BLEND} input blend 1 value=0; input blend Poses value=2");
    fires(&late, "unwired-pin", &["pin 3", "index"], "add clip c Clip=C; wire c blend Poses");
    let stray = format!("{WAVE} remove done; add stateFinished done; wire done Wave.output Exit");
    fires(&stray, "unwired-pin", &["reads no machine"], "wire m done");
}

#[test]
fn a_node_with_nothing_to_play_is_found() {
    fires("add clip c", "empty-node", &["clip n1", "no clip"], "set c Clip=Walk");
    fires("add randomSelector r", "empty-node", &["no poses"], "add zeroPose z; wire z r");
    fires("add stateMachine m", "empty-node", &["no states"], "state m A; add zeroPose z; wire z A.output");
}

#[test]
fn a_blends_samples_must_lie_apart() {
    let words = ["threshold 1", "pins 1 and 2", r#""op": "input""#];
    fires(&format!("add blend1d blend; {BLEND}"), "samples-coincide", &words, "input blend 2 value=1.001");
    let plane = format!("add blend2d blend; {BLEND} wire x blend Y");
    fires(&plane, "samples-coincide", &["position", "pins 2 and 3"], "input blend 3 position=[0,1]");
}

#[test]
fn the_end_of_a_loop_cannot_be_waited_for() {
    let looping = format!("{WAVE} set wave Looping=Loop");
    fires(&looping, "finished-on-loop", &["stateFinished n7", "`Wave`", "Once"], "set done By=Seconds");
    // An Enter is asked while the state before it is current.
    let entered =
        format!("{WAVE} {FALL} add stateFinished after in Fall; wire after Fall.output Enter; go m Stand Fall");
    fires(&entered, "finished-on-loop", &["`Stand`"], "set stand Looping=Once");
}

#[test]
fn a_one_shot_needs_its_exit_wired() {
    let cure = "add stateFinished again in Wave; wire again Wave.output Exit";
    fires(&format!("{WAVE} remove done"), "one-shot-cut-short", &["`Wave`", "one tick", "stateFinished"], cure);
    fires(&format!("{WAVE} remove done"), "one-shot-cut-short", &[], "set wave Looping=Loop");
}

#[test]
fn open_gates_may_neither_loop_nor_hide_a_transition() {
    let open = format!("{WAVE} {FALL} set fall Looping=Loop; gate Fall enter=true; go m Stand Fall;");
    fires(&format!("{open} go m Fall Stand"), "open-loop", &["`Stand`", "`Fall`", "never settles"], DEAD);
    let hidden = format!("{open} go m Stand Wave remove=true; go m Stand Wave");
    let last = "go m Stand Fall remove=true; go m Stand Fall";
    fires(&hidden, "hidden-transition", &["from `Stand` to `Wave`", "the one to `Fall`"], last);
}

#[test]
fn any_state_needs_a_condition_that_leaves_the_dead_alone() {
    let fall = format!("{WAVE} {FALL} gate Fall exit=false; go m Any_State Fall;");
    fires(&format!("{fall} gate Fall enter=true"), "any-state-open", &["`Fall`", "wire a condition"], DEAD);
    let guard = "add logic alive Op=Not; wire dead alive; add logic both; wire order both; wire alive both;
                 wire both Wave.output Enter";
    fires(
        &format!("{fall} {DEAD} go m Any_State Wave"),
        "any-state-revives",
        &["`Wave`", "from `Fall`", "`Dead`"],
        guard,
    );
}

#[test]
fn a_trigger_belongs_to_the_gates_of_one_machine() {
    let restart = "param T kind=Flag trigger=true; add clip c Clip=A; add parameter t Name=T; wire t c Restart";
    fires(restart, "trigger-without-gate", &["`T`", "plain Flag"], "param T trigger=false");
    let inner = "add stateMachine inner in Stand; state inner A; wire inner Stand.output Pose; wire stand A.output;";
    fires(
        &format!("{WAVE} {inner} wire order A.output Exit"),
        "trigger-shared",
        &["`Wave`", "n1", "n8"],
        "param Wave trigger=false",
    );
    let number = "param T trigger=true; add animationPose p Clip=A; add parameter t Name=T; wire t p";
    fires(number, "trigger-not-flag", &["`T`", "Number"], "param T trigger=false");
}

#[test]
fn what_is_never_used_is_found_once() {
    fires("param Speed; add zeroPose z", "unused-parameter", &["`Speed`"], "param Speed remove=true");
    let chain = "add zeroPose z; add constFloat k; add floatEase e; wire k e";
    fires(chain, "unused-node", &["floatEase n3"], "remove z; add animationPose p Clip=A; wire e p");
    let root = r#"{"op": "root", "node": "n2"}"#;
    fires("add zeroPose z; add passthrough p; wire z p", "unused-node", &["the root is still", root], root);
}

#[test]
fn what_the_compiler_refuses_is_found_without_clips_too() {
    let difference = "add makeAdditive d; add clip a Clip=A; add clip b Clip=B; wire a d; wire b d";
    let layered = "add layer l Additive=true; add clip c Clip=C; wire c l; wire d l; root l";
    fires(difference, "bad-input", &["makeAdditive n1", "additive"], layered);
}

#[test]
fn a_bake_stops_at_an_error_and_passes_warnings_on() {
    let failure = baker(&ops("add parameter p Name=P"), &[]).bake().unwrap_err();
    assert!(failure.message().contains("no root") && failure.message().contains("1 more"), "{failure}");
    let baked = baker(&ops("param P; add referencePose r"), &[]).bake().unwrap();
    assert!(baked.warnings()[0].to_string().starts_with("g.animgraph.json:1: the parameter `P` is never read"));
}

#[test]
fn a_value_that_nothing_reads_is_found() {
    let layer = "add layer l; add clip a Clip=A; add clip b Clip=B; wire a l; wire b l; input l Weight value=0.25";
    fires(layer, "unwired-pin", &["(Weight)", "0.25", "setting"], "add constFloat k; wire k l Weight");
    let feet = "add footGrounding f; add clip a Clip=A; wire a f; add constFloat k; wire k f Left_Y";
    fires(feet, "unwired-pin", &["(Left Y)", "Find Ground"], "set f Find_Ground=false");
}

#[test]
fn a_one_shot_under_a_looping_blend_never_finishes() {
    let blended = format!("{WAVE} add blend1d blend; add constFloat x; wire x blend 0; wire m blend Poses; root blend");
    fires(&blended, "finished-on-loop", &["`Wave`", "blend over it"], "set blend Loop=false");
}

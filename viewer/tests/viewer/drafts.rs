//! Changes to unit files, with no interface: where each goes, and that the rest of the file stays as it was.

use crate::figure::art;
use throng::EventKind::{self, Event, Load, Note, Sound};
use throng_baker::Baker;
use throng_formats::source::zero_ad::Offset;
use throng_viewer::Outcome;
use throng_viewer::edit::{Change, ClipEntry, Drafts, Owner, PropEntry};

const MODEL: &str = "model = 'figure.glb'\n";

struct Studio {
    folder: tempfile::TempDir,
    drafts: Drafts,
}

impl Studio {
    fn new(texts: &[(&str, &str)]) -> Self {
        Self { folder: art(texts), drafts: Drafts::default() }
    }

    fn bake(&mut self) -> throng_baker::Baked {
        self.drafts.give_to(Baker::new().input(self.folder.path())).bake().unwrap()
    }

    /// Changes `u.unit.toml`, or one of its bases.
    fn apply(&mut self, owner: &Owner, change: &Change) -> Outcome {
        let baked = self.bake();
        let report = baked.unit_files().iter().find(|report| report.model == "u.unit.toml").unwrap();
        self.drafts.apply(report, owner, change)
    }

    /// Also asserts that the saved files give the very bank that the drafts did.
    fn save(&mut self) {
        let shown = self.bake();
        self.drafts.save().unwrap();
        assert!(shown.bytes() == Baker::new().input(self.folder.path()).bake().unwrap().bytes());
    }

    fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.folder.path().join(file)).unwrap()
    }
}

/// Each case is a unit file's lines before and after the change. It is tried with both line endings.
#[track_caller]
fn assert_edits(owner: &Owner, change: &Change, cases: &[(&str, &str)]) {
    for (before, after) in cases {
        for (start, newline) in [("", "\n"), ("\u{feff}", "\r\n")] {
            let whole = |lines: &str| format!("{start}{MODEL}{lines}").replace('\n', newline);
            let mut studio = Studio::new(&[("u.unit.toml", &whole(before))]);
            studio.apply(owner, change).unwrap_or_else(|fault| panic!("{fault} in:\n{before}"));
            studio.save();
            assert_eq!(studio.read("u.unit.toml"), whole(after));
        }
    }
}

fn marker(state: &str, place: usize, kind: EventKind, from: Option<f64>, to: Option<f64>) -> Change {
    let name = if kind == Note { "step" } else { kind.as_str() }.into();
    Change::Marker { clip: ClipEntry { state: state.into(), place }, kind, name, from, to }
}

fn variant(name: &str) -> Owner {
    Owner::Variant("g".into(), name.into())
}

#[test]
fn a_new_marker_goes_to_its_clip_however_the_state_is_written() {
    let cases = [
        ("[states]\nhit = 'Swing'  # why\n", "[states]\nhit = { clip = 'Swing', event = 0.5 }  # why\n"),
        ("states = {Hit={clip='Swing'}}", "states = {Hit={clip='Swing', event = 0.5}}"),
        (
            "states = { hit.clip = 'Swing', idle = 'Idle' }",
            "states = { hit.clip = 'Swing', hit.event = 0.5, idle = 'Idle' }",
        ),
        (
            "states.'HIT'.clip = 'Swing' # a\nwalk_speed = 1\nstates.idle = 'Idle'",
            "states.'HIT'.clip = 'Swing' # a\nstates.'HIT'.event = 0.5\nwalk_speed = 1\nstates.idle = 'Idle'",
        ),
        (
            "[states.hit]\n  clip = 'Swing' # a\n\n# b\n[sounds]\n",
            "[states.hit]\n  clip = 'Swing' # a\n  event = 0.5\n\n# b\n[sounds]\n",
        ),
        ("[states.hit]\nclip = 'Swing'", "[states.hit]\nclip = 'Swing'\nevent = 0.5"),
        ("states.hit = {\n  clip = 'Swing', # a\n}", "states.hit = {\n  clip = 'Swing', # a\n  event = 0.5,\n}"),
    ];
    assert_edits(&Owner::Unit, &marker("hit", 0, Event, None, Some(0.5)), &cases);
    let lists = [
        (
            "states.hit = ['Wave', { repeat_ms = 9 }, 'Wave']",
            "states.hit = ['Wave', { repeat_ms = 9 }, { clip = 'Wave', load = 1 }]",
        ),
        (
            "[[states.hit]]\nclip = 'Wave'\n[[states.hit]]\nclip = 'Wave'\n",
            "[[states.hit]]\nclip = 'Wave'\n[[states.hit]]\nclip = 'Wave'\nload = 1\n",
        ),
    ];
    assert_edits(&Owner::Unit, &marker("hit", 1, Load, None, Some(1.0)), &lists);
    let walk =
        [("states.walk = { clip = 'Wave', stride = 1 }", "states.walk = { clip = 'Wave', stride = 1, sound = 0.1 }")];
    assert_edits(&Owner::Unit, &marker("run", 0, Sound, None, Some(0.1)), &walk);
}

#[test]
fn a_moved_or_removed_marker_leaves_the_comments_beside_it() {
    let table = "[states.hit]\nclip = 'Swing'\n# above\nevent   = 0.50   # the blow\nload = 0.1\n";
    let moved = [(table, &*table.replace("0.50", "0.25"))];
    assert_edits(&Owner::Unit, &marker("hit", 0, Event, Some(0.5), Some(0.25)), &moved);
    let removed = [
        (table, "[states.hit]\nclip = 'Swing'\n# above\n# the blow\nload = 0.1\n"),
        ("[states]\nhit.event = 0.5\nhit.clip = 'Swing'\n", "[states]\nhit.clip = 'Swing'\n"),
        ("states.hit = { event = 0.5, clip = 'Swing' } # a", "states.hit = { clip = 'Swing' } # a"),
        ("states = { hit.clip = 'Swing', hit.event = 0.5 }", "states = { hit.clip = 'Swing' }"),
    ];
    assert_edits(&Owner::Unit, &marker("hit", 0, Event, Some(0.5), None), &removed);
}

#[test]
fn notes_are_added_moved_and_removed_in_every_form_of_list() {
    let check = |from, to, cases: &[(&str, &str)]| {
        for (before, after) in cases {
            let [before, after] = [before, after].map(|lines| {
                let lines = lines.replace("OLD", "{ name = 'step', at = 0.1 }");
                format!("[states.hit]\nclip = 'Swing'\n{lines}").replace("NEW", "{ name = \"step\", at = 0.7 }")
            });
            assert_edits(&Owner::Unit, &marker("hit", 0, Note, from, to), &[(&before, &after)]);
        }
    };
    let headed = "[[states.hit.markers]]\nname = 'step'\nat = 0.1 # a\n";
    let both = format!("{headed}\n[[states.hit.markers]]\nname = \"step\"\nat = 0.7\n");
    let added = [
        ("", "markers = [NEW]\n"),
        ("markers = []", "markers = [NEW]"),
        ("markers = OLD", "markers = [OLD, NEW]"),
        ("markers = [OLD]", "markers = [OLD, NEW]"),
        ("markers = [\n  OLD, # a\n]", "markers = [\n  OLD, # a\n  NEW,\n]"),
        ("markers = [\n  OLD # a\n]", "markers = [\n  OLD, # a\n  NEW\n]"),
        ("markers.name = 'step'\nmarkers.at = 0.1\n", "markers = [OLD, NEW]\n"),
        ("[states.hit.markers]\nname = 'step'\nat = 0.1\n", "markers = [OLD, NEW]\n"),
        (headed, &both),
    ];
    check(None, Some(0.7), &added);
    check(Some(0.7), Some(0.2), &[("markers = [OLD, NEW]", "markers = [OLD, { name = \"step\", at = 0.2 }]")]);
    let removed = [
        ("markers = [OLD, NEW]", "markers = [NEW]"),
        ("markers = [\n  OLD, # a\n  NEW,\n]", "markers = [\n  # a\n  NEW,\n]"),
        ("markers = [\n  OLD, # a\n]\n", "markers = [\n  # a\n]\n"),
        ("markers = [OLD]\n", ""),
        ("markers = OLD\n", ""),
        (&both, "# a\n\n[[states.hit.markers]]\nname = \"step\"\nat = 0.7\n"),
    ];
    check(Some(0.1), None, &removed);
}

#[test]
fn a_speed_is_written_as_the_file_has_it() {
    let cases = [
        ("states.walk = 'Wave'", "states.walk = { clip = 'Wave', speed = 0.8 }"),
        ("states.walk = { clip = 'Wave', stride = 2 }", "states.walk = { clip = 'Wave', stride = 1.25 }"),
    ];
    assert_edits(&Owner::Unit, &Change::Speed(ClipEntry { state: "walk".into(), place: 0 }, 80), &cases);
}

#[test]
fn an_offset_goes_to_its_own_prop_and_changes_only_the_numbers_that_differ() {
    let offset = Offset { translation: [0.1, 0.0, -2.0], degrees: [0.0; 3] };
    let flag = "{ model = 'flag.glb', at = 'hand'";
    let list = format!("props = [{flag} }}, {{ at = 'root' }}, {flag}");
    let headed = "[[props]]\nat = 'hand'\n[[props]]\nmodel = 'flag.glb'\nat = 'hand'\noffset = [0.10, 0.0, # y\n  ";
    let cases = [
        (&*format!("{list} }}]"), &*format!("{list}, offset = [0.1, 0, -2] }}]")),
        (&format!("{headed}1]\nrotation_degrees = [0, 9, 0]"), &format!("{headed}-2]\nrotation_degrees = [0, 0, 0]")),
    ];
    assert_edits(&Owner::Unit, &Change::Offset(PropEntry::Held("hand".into(), 1), offset), &cases);
    let both = format!("ammunition = {flag} }}\n[variants.g.a]\nammunition = {flag}");
    let cases = [(&*format!("{both} }}"), &*format!("{both}, offset = [0.1, 0, -2] }}"))];
    assert_edits(&variant("a"), &Change::Offset(PropEntry::Ammunition, offset), &cases);
}

#[test]
fn a_mesh_is_hidden_or_shown_without_any_other() {
    let hidden = [
        ("[states]\n", "meshes = [\"Body\", \"Cap\", \"Sword\"]\n[states]\n"),
        ("meshes = ['Body', 'Cape'] # a", "meshes = ['Body'] # a"),
        ("meshes = 'Cape'", "meshes = []"),
        ("meshes = ['Cap*', 'B*']", "meshes = [\"Cap\", 'B*']"),
    ];
    assert_edits(&Owner::Unit, &Change::Mesh("Cape".into(), false), &hidden);
    let of_variant = [
        ("variants.g.a.meshes = 'Cape'", "variants.g.a.meshes = []\nmeshes = [\"Body\", \"Cap\", \"Sword\"]"),
        ("variants.g = { a.meshes = 'Cape', b.meshes = 'Cape' }", "variants.g = { a.meshes = [], b.meshes = 'Cape' }"),
    ];
    assert_edits(&variant("a"), &Change::Mesh("Cape".into(), false), &of_variant);
    let shown = [
        ("variants.g.a = {}", "variants.g.a = { meshes = [\"Cape\"] }"),
        ("[variants.g.a] # a\n[variants.g.b]", "[variants.g.a] # a\nmeshes = [\"Cape\"]\n[variants.g.b]"),
        (
            "[variants.g.a.states]\n[variants.g.b]",
            "[variants.g.a]\nmeshes = [\"Cape\"]\n\n[variants.g.a.states]\n[variants.g.b]",
        ),
    ];
    assert_edits(&variant("a"), &Change::Mesh("Cape".into(), true), &shown);
}

#[test]
fn an_inherited_value_is_changed_in_the_base_that_has_it_but_the_units_meshes_in_its_own_file() {
    let base = format!(
        "{MODEL}meshes = ['B*', 'Cape']\nstates = {{ hit = 'Swing', idle = 'Idle' }}\nvariants.g.a.states.hit = 'Wave'\n"
    );
    let own = "base = 'base.unit.toml'\nstates = { hit = { repeat_ms = 500 }, idle = 'Wave' }\n";
    let mut studio = Studio::new(&[("base.unit.toml", &base), ("u.unit.toml", own)]);
    studio.apply(&Owner::Unit, &marker("hit", 0, Event, None, Some(0.1))).unwrap();
    studio.apply(&Owner::Unit, &marker("idle", 0, Event, None, Some(0.2))).unwrap();
    studio.apply(&variant("a"), &marker("hit", 0, Event, None, Some(0.3))).unwrap();
    studio.apply(&Owner::Unit, &Change::Mesh("Cape".into(), false)).unwrap();
    assert_eq!(studio.read("base.unit.toml"), base);
    studio.save();
    let base = base.replace("'Swing'", "{ clip = 'Swing', event = 0.1 }");
    assert_eq!(studio.read("base.unit.toml"), base.replace("'Wave'", "{ clip = 'Wave', event = 0.3 }"));
    assert_eq!(
        studio.read("u.unit.toml"),
        own.replace("'Wave'", "{ clip = 'Wave', event = 0.2 }") + "meshes = [\"B*\"]\n"
    );
}

#[test]
fn a_change_that_is_refused_or_undone_is_not_saved() {
    let text = format!("{MODEL}states.hit = 'Swing'");
    let mut studio = Studio::new(&[("u.unit.toml", &text)]);
    let refusal = studio.apply(&Owner::Unit, &marker("hit", 0, Sound, Some(0.5), None)).unwrap_err().to_string();
    assert!(refusal.ends_with("u.unit.toml: a clip with no `sound` of its own has one at its `event`"), "{refusal}");
    assert!(studio.apply(&Owner::Unit, &marker("hit", 1, Event, None, Some(0.5))).is_err());
    studio.apply(&Owner::Unit, &marker("hit", 0, Load, None, Some(0.5))).unwrap();
    studio.drafts.undo();
    studio.save();
    assert_eq!(studio.read("u.unit.toml"), text);
}

#[test]
fn nothing_is_saved_if_any_file_has_changed_since_it_was_baked() {
    let (base, own) = (format!("{MODEL}states.hit = 'Swing'"), "base = 'base.unit.toml'\nstates.idle = 'Idle'");
    for is_after_the_change in [false, true] {
        let mut studio = Studio::new(&[("base.unit.toml", &base), ("u.unit.toml", own)]);
        let (baked, path, theirs) =
            (studio.bake(), studio.folder.path().join("u.unit.toml"), format!("{own} # theirs"));
        if !is_after_the_change {
            std::fs::write(&path, &theirs).unwrap();
        }
        for state in ["hit", "idle"] {
            studio
                .drafts
                .apply(&baked.unit_files()[1], &Owner::Unit, &marker(state, 0, Event, None, Some(0.5)))
                .unwrap();
        }
        std::fs::write(&path, &theirs).unwrap();
        let refusal = studio.drafts.save().unwrap_err().to_string();
        assert!(refusal.contains("u.unit.toml cannot be saved: it has been changed outside the viewer"), "{refusal}");
        assert_eq!([studio.read("base.unit.toml"), studio.read("u.unit.toml")], [base.clone(), theirs]);
    }
}

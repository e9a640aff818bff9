//! A graph's machines as SVG.
//!
//! A machine's states stand in a column. Transitions run down its right side and up its left, each on a lane of its own,
//! so that no line or label ever covers a state, however many there are.

use super::phrase;
use throng_formats::source::graph::{Gate, Graph, Node, NodeKind, Transition};
use throng_sandbox::xml::escaped;

/// Lengths are in pixels. This one is a letter of the font, which has fixed widths.
const LETTER: usize = 8;
const CARD: usize = 66 * LETTER;
const MARGIN: usize = 20;
/// Between lanes, and between the lines that meet a card.
const PITCH: usize = 20;
const INK: &str = "#1f2933";
const GREY: &str = "#616e7c";
const RED: &str = "#c81e1e";

pub fn svg(graph: &Graph) -> String {
    let mut sheet = Sheet { body: String::new(), width: CARD + 2 * MARGIN };
    sheet.text([MARGIN, 28], CARD, INK, true, &graph.files[0]);
    let root = graph.root.map_or("It has no root".into(), |_| format!("Plays {}", phrase::pose(graph, graph.root, 0)));
    sheet.text([MARGIN, 48], CARD, GREY, false, &root);
    let machines = graph.nodes.iter().filter(|node| node.kind == NodeKind::StateMachine);
    let height = machines.fold(64, |top, node| sheet.machine(graph, node, top) + MARGIN);
    let Sheet { body, width } = sheet;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         font-family=\"DejaVu Sans Mono, Consolas, Menlo, monospace\" font-size=\"13\">\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"white\"/>\n{body}</svg>\n"
    )
}

struct Sheet {
    body: String,
    width: usize,
}

/// A transition as it is laid out.
struct Line {
    /// The cards of its source and its target.
    cards: [usize; 2],
    /// Which of the lines on its side it is, at each of those.
    ports: [usize; 2],
    lane: usize,
    label: String,
    /// Whether a closed gate stops it at each end.
    stopped: [bool; 2],
}

impl Line {
    /// 0 for the left and 1 for the right.
    fn side(&self) -> usize {
        usize::from(self.cards[0] < self.cards[1])
    }
}

/// The lines, and how many meet each side of each card.
fn lay_out(graph: &Graph, transitions: &[Transition], cards: &[Option<usize>]) -> (Vec<Line>, Vec<[usize; 2]>) {
    let mut tried = vec![0; cards.len()];
    let lines = transitions.iter().map(|own| {
        let ends = [own.from, Some(own.to)].map(|state| cards.binary_search(&state).unwrap_or_default());
        let stopped =
            [own.from.is_some_and(|from| graph.exit(from) == Gate::Closed), graph.enter(own.to) == Gate::Closed];
        tried[ends[0]] += 1;
        let fade = if stopped.contains(&true) { "never fires".into() } else { phrase::fade(own) };
        let label = format!("{}. {}: {fade}", tried[ends[0]], shorten(&graph.states[own.to].name, 16));
        Line { cards: ends, ports: [0; 2], lane: 0, label, stopped }
    });
    let mut lines = Vec::from_iter(lines);
    // Short lines go nearest to the cards, and so cross the fewest others.
    lines.sort_by_key(|line| line.cards[0].abs_diff(line.cards[1]));
    let (mut above, mut lanes) = (vec![[0; 2]; cards.len()], vec![[0; 2]; cards.len()]);
    for line in &mut lines {
        let (side, [from, to]) = (line.side(), line.cards);
        let passed = &mut lanes[from.min(to)..from.max(to)];
        line.lane = passed.iter().map(|used| used[side]).max().unwrap_or(0);
        passed.iter_mut().for_each(|used| used[side] = line.lane + 1);
    }
    // From a card's top come the lines to cards above, innermost first, and then those to cards below, outermost first.
    let mut ends = Vec::from_iter((0..lines.len()).flat_map(|line| [(line, 0), (line, 1)]));
    ends.sort_by_key(|&(line, end)| match &lines[line] {
        Line { cards, lane, .. } if cards[1 - end] < cards[end] => *lane,
        Line { lane, .. } => usize::MAX - lane,
    });
    for (line, end) in ends {
        let count = &mut above[lines[line].cards[end]][lines[line].side()];
        lines[line].ports[end] = *count;
        *count += 1;
    }
    (lines, above)
}

impl Sheet {
    /// Draws a machine's panel from `top`, and gives its bottom.
    fn machine(&mut self, graph: &Graph, node: &Node, top: usize) -> usize {
        let machine = &node.machine;
        let cards = Vec::from_iter(machine.any.iter().map(|_| None).chain(machine.states.iter().copied().map(Some)));
        let (lines, ports) = lay_out(graph, &machine.transitions, &cards);
        let on = |side| lines.iter().filter(move |line| line.side() == side);
        let labels =
            [0, 1].map(|side| on(side).map(|line| line.label.chars().count() * LETTER + 32).max().unwrap_or(0));
        let room = [0, 1].map(|side| labels[side] + on(side).map(|line| line.lane * PITCH).max().unwrap_or(0) + MARGIN);
        let (left, mut tops) = (MARGIN + room[0], vec![top + 44]);
        for (card, ports) in cards.iter().zip(&ports) {
            let height = (ports[0].max(ports[1]) * PITCH + 16).max(if card.is_some() { 106 } else { 36 });
            tops.push(tops[tops.len() - 1] + height + MARGIN);
        }
        let (width, bottom) = (room[0] + CARD + room[1], tops[cards.len()]);
        self.width = self.width.max(width + 2 * MARGIN);
        self.rectangle([MARGIN, top], [width, bottom - top], "#f5f7fa", "#cbd2d9", 1);
        let owner = node.owner.map(|state| &graph.states[state]).map_or_else(String::new, |state| {
            format!(", in the state `{}` of n{}", state.name, graph.nodes[state.machine].id)
        });
        self.text([2 * MARGIN, top + 26], width - 2 * MARGIN, INK, true, &(node.label() + &owner));
        for (card, edges) in cards.iter().zip(tops.windows(2)) {
            self.card(graph, node, *card, [left, edges[0]], edges[1] - edges[0] - MARGIN);
        }
        for line in &lines {
            // So far out from the cards, on the line's side.
            let x = |out: usize| if line.side() == 1 { left + CARD + out } else { left - out };
            let [from, to] = [0, 1].map(|end| tops[line.cards[end]] + line.ports[end] * PITCH + 18);
            let (edge, tip, lane) = (x(0), x(11), x(labels[line.side()] + line.lane * PITCH));
            let (colour, dashes) = if line.stopped.contains(&true) { (RED, "6 4") } else { (INK, "none") };
            self.body += &format!(
                "<path d=\"M{edge} {from}H{lane}V{to}H{tip}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"1.5\" \
                 stroke-dasharray=\"{dashes}\"/>\n<path d=\"M{edge} {to}L{tip} {}v10z\" fill=\"{colour}\"/>\n",
                to - 5
            );
            for (y, _) in [from, to].into_iter().zip(line.stopped).filter(|&(_, stopped)| stopped) {
                self.rectangle([x(15) - 2, y - 8], [4, 16], RED, RED, 0);
            }
            let length = line.label.chars().count() * LETTER;
            self.text([x(24).min(x(24 + length)), from - 4], length, colour, false, &line.label);
        }
        bottom
    }

    fn card(&mut self, graph: &Graph, node: &Node, state: Option<usize>, [x, y]: [usize; 2], height: usize) {
        let (inner, is_default) = (CARD - 24, state.is_some() && node.machine.default == state);
        let fill = if state.is_some() { "white" } else { "#e4e7eb" };
        self.rectangle(
            [x, y],
            [CARD, height],
            fill,
            if is_default { INK } else { GREY },
            if is_default { 3 } else { 1 },
        );
        let Some(state) = state else {
            return self.text(
                [x + 12, y + 23],
                inner,
                INK,
                true,
                node.machine.any.as_ref().map_or("", |(_, name)| name),
            );
        };
        let note = format!("{}s{}", if is_default { "default, " } else { "" }, graph.states[state].id);
        self.text([x + 12, y + 21], inner - 16 * LETTER, INK, true, &graph.states[state].name);
        self.text([x + 12 + inner - note.len() * LETTER, y + 21], inner, GREY, false, &note);
        self.text([x + 12, y + 40], inner, GREY, false, &phrase::state(graph, state));
        for (name, gate, y) in [("Enter", graph.enter(state), y + 50), ("Exit ", graph.exit(state), y + 76)] {
            let (fill, ink) = match gate {
                Gate::Open => ("#d9f2dd", "#14532d"),
                Gate::Closed => (RED, "white"),
                Gate::Wired(_) => ("#dbeafe", "#1e3a8a"),
            };
            self.rectangle([x + 8, y], [CARD - 16, 22], fill, fill, 0);
            self.text([x + 12, y + 16], inner, ink, true, name);
            self.text(
                [x + 12 + 6 * LETTER, y + 16],
                inner - 6 * LETTER,
                ink,
                gate == Gate::Closed,
                &phrase::gate(graph, gate),
            );
        }
    }

    fn rectangle(&mut self, [x, y]: [usize; 2], [width, height]: [usize; 2], fill: &str, stroke: &str, edge: usize) {
        self.body += &format!(
            "<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" rx=\"4\" fill=\"{fill}\" stroke=\"{stroke}\" \
             stroke-width=\"{edge}\"/>\n"
        );
    }

    /// Text that is wider than `room` is cut, and shows whole under the pointer.
    fn text(&mut self, [x, y]: [usize; 2], room: usize, colour: &str, bold: bool, text: &str) {
        let (shown, weight) = (shorten(text, room / LETTER), if bold { " font-weight=\"bold\"" } else { "" });
        let element = format!("<text x=\"{x}\" y=\"{y}\" fill=\"{colour}\"{weight}>{}</text>", escaped(&shown));
        self.body += &if shown == text { element } else { format!("<g><title>{}</title>{element}</g>", escaped(text)) };
        self.body.push('\n');
    }
}

fn shorten(text: &str, letters: usize) -> String {
    if text.chars().count() <= letters { text.into() } else { text.chars().take(letters - 1).chain(['…']).collect() }
}

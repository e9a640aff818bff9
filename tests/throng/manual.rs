//! The manual's examples, as they are printed.

use crate::program::Workshop;

/// The text of each fenced block of a language.
pub fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn the_scenario_gives_the_hits_that_its_page_says() {
    let shop = Workshop::new();
    shop.write("scenario.json", blocks(include_str!("../../docs/scenarios.md"), "json").next().unwrap());
    let lines = shop.output("run army.throng scenario.json");
    let hits: Vec<_> = lines.lines().filter(|line| line.contains(r#""kind":"event""#)).collect();
    assert!(hits.len() == 2 && hits[0].contains(":1000000,") && hits[1].contains(":2000000,"), "{lines}");
}

#[test]
fn the_mounted_archer_is_stunned_as_his_page_says() {
    let shop = Workshop::new();
    shop.write("scenario.json", blocks(include_str!("../../docs/scenarios.md"), "json").nth(1).unwrap());
    let lines = shop.output("run army.throng scenario.json");
    let hits: Vec<_> = lines.lines().filter(|line| line.contains(r#""kind":"event""#)).collect();
    assert!(hits.len() == 2 && hits[0].contains(":1500000,") && hits[1].contains(":3500000,"), "{lines}");
    assert!(lines.contains(r#""host":"horse""#), "{lines}");
}

#[test]
fn the_programs_commands_run() {
    let shop = Workshop::new();
    let commands: Vec<_> = blocks(include_str!("../../docs/program.md"), "sh").flat_map(str::lines).collect();
    assert!(commands.len() > 3);
    for command in commands {
        let shortened = if command.contains("demo") { " --seconds 0.1" } else { "" };
        assert!(!shop.output(&format!("{}{shortened}", command.strip_prefix("throng ").unwrap())).is_empty());
    }
}

use throng::{Bank, Crowd, EventKind, Events, ms};

fn main() -> throng::Result<()> {
    patrol(Bank::open("patrol.throng")?)
}

fn patrol(bank: Bank) -> throng::Result<()> {
    // Names are resolved once.
    let graph = bank.graph_info(bank.graph("patrol")?)?;
    let (speed, die) = (graph.parameter("Speed")?, graph.parameter("Die")?);

    let (mut crowd, mut events) = (Crowd::new(bank.clone()), Events::new());
    let archer = crowd.spawn(graph.id())?;
    crowd.graph(archer)?.set_float(speed, 3.0)?;
    crowd.advance(ms(200), &mut events)?;
    let weights = Vec::from_iter(crowd.span().layers(archer, crowd.now())?.map(|layer| layer.weight));
    assert_eq!(weights, [0.25, 0.75]);

    crowd.graph(archer)?.set_trigger(die)?;
    crowd.advance(ms(200), &mut events)?;
    assert_eq!((events[0].kind, events[0].name), (EventKind::State, Some(bank.name("Dead")?)));
    Ok(())
}

use super::*;

const SIDE: usize = 64;
const WHITE: [u8; 3] = [255; 3];
const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const SQUARE: [[u32; 3]; 2] = [[0, 1, 2], [0, 2, 3]];

/// From 8 away with a right angle of view, a metre at z = 0 is 4 pixels, and (0, 4, 0) is in the middle.
fn view() -> View {
    let camera = Camera { eye: [0.0, 4.0, 8.0], target: [0.0, 4.0, 0.0], field_of_view: 90.0 };
    View::new(&camera, [SIDE as u16; 2], 2, 1.8)
}

/// Two metres across, facing +Z.
fn square(colour: [u8; 4]) -> [Vertex; 4] {
    [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| Vertex {
        position: [x, y, 0.0],
        joints: [1, 0, 0, 0],
        weights: [0.75, 0.25, 0.0, 0.0],
        colour,
        ..Vertex::default()
    })
}

fn at(x: f32, y: f32, z: f32) -> [f32; 12] {
    [1.0, 0.0, 0.0, x, 0.0, 1.0, 0.0, y, 0.0, 0.0, 1.0, z]
}

fn picture(draw: impl FnOnce(&mut Canvas)) -> Image {
    let view = view();
    let mut canvas = view.canvas();
    draw(&mut canvas);
    canvas.finish()
}

fn red_square(world: [f32; 12]) -> Image {
    picture(|canvas| canvas.draw(square(RED), &SQUARE, None, &world, WHITE))
}

fn red_pixels(image: &Image) -> Vec<(usize, usize)> {
    let red = |&index: &usize| matches!(image.pixels()[index], [100..=255, 0..20, 0..20]);
    (0..SIDE * SIDE).filter(red).map(|index| (index % SIDE, index / SIDE)).collect()
}

fn area(columns: std::ops::Range<usize>, rows: std::ops::Range<usize>) -> Vec<(usize, usize)> {
    rows.flat_map(|row| columns.clone().map(move |column| (column, row))).collect()
}

#[test]
fn a_square_covers_just_the_pixels_that_perspective_gives_it() {
    assert_eq!(red_pixels(&red_square(at(2.0, 5.0, 0.0))), area(36..44, 24..32));
    assert_eq!(red_pixels(&red_square(at(0.0, 4.0, 4.0))), area(24..40, 24..40));
}

#[test]
fn the_nearer_surface_shows_in_either_order() {
    // The blue square is turned through the red one, with its right half in front.
    let turned = [1.0, 0.0, 0.0, 0.0, 0.0, 2.0, 0.0, 4.0, 0.5, 0.0, 1.0, 0.0];
    for order in [[(RED, at(0.0, 4.0, 0.0)), (BLUE, turned)], [(BLUE, turned), (RED, at(0.0, 4.0, 0.0))]] {
        let image = picture(|canvas| {
            order.iter().for_each(|(colour, world)| canvas.draw(square(*colour), &SQUARE, None, world, WHITE));
        });
        assert_eq!(red_pixels(&image), area(28..32, 28..36));
    }
}

#[test]
fn the_ground_hides_what_is_under_it() {
    assert_eq!(red_pixels(&red_square(at(0.0, 0.0, 0.0))), area(28..36, 44..48));
}

#[test]
fn a_triangle_is_seen_from_outside_only_even_when_mirrored() {
    let flipped = |x: f32, z: f32| red_square([x, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 4.0, 0.0, 0.0, z, 0.0]);
    assert_eq!(red_pixels(&flipped(-1.0, -1.0)), []);
    assert_eq!(red_pixels(&flipped(-1.0, 1.0)), area(28..36, 28..36));
}

#[test]
fn skinning_blends_the_joints_and_then_applies_the_world_matrix() {
    // The joints move it by (3, 1). The world turns that to (-1, 3) and lifts it to (-1, 7).
    let palette = [at(0.0, 4.0, 0.0), at(4.0, 0.0, 0.0)];
    let world = [0.0, -1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 4.0, 0.0, 0.0, 1.0, 0.0];
    let image = picture(|canvas| canvas.draw(square(RED), &SQUARE, Some(&palette), &world, WHITE));
    assert_eq!(red_pixels(&image), area(24..32, 16..24));
}

#[test]
fn only_an_alpha_of_zero_takes_the_colour_of_the_team() {
    let in_red_team =
        |colour| picture(|canvas| canvas.draw(square(colour), &SQUARE, None, &at(0.0, 4.0, 0.0), [255, 0, 0]));
    assert_eq!(in_red_team([255, 255, 255, 0]), red_square(at(0.0, 4.0, 0.0)));
    assert_eq!(red_pixels(&in_red_team([255; 4])), []);
}

#[test]
fn a_shadow_darkens_the_ground_away_from_the_sun() {
    let (empty, image) = (picture(|_| ()), red_square(at(0.0, 3.0, 0.0)));
    let shadow: Vec<_> = (40 * SIDE..SIDE * SIDE).filter(|&i| image.pixels()[i] != empty.pixels()[i]).collect();
    assert!(!shadow.is_empty());
    assert!(shadow.iter().all(|&i| image.pixels()[i][1] < empty.pixels()[i][1] && i % SIDE >= SIDE / 2));
}

#[test]
fn what_cannot_be_drawn_is_left_out() {
    let empty = picture(|_| ());
    for world in
        [at(0.0, 4.0, 20.0), at(f32::NAN, 4.0, 0.0), at(1e30, 4.0, 0.0), at(0.0, f32::INFINITY, 0.0), [0.0; 12]]
    {
        assert_eq!(red_square(world), empty);
    }
    assert_eq!(
        picture(|canvas| canvas.draw(square(RED), &[[0, 1, 4]], Some(&[at(0.0, 0.0, 0.0)]), &at(0.0, 4.0, 0.0), WHITE)),
        empty
    );
}

#[test]
fn a_png_decodes_to_the_same_pixels() {
    let image = red_square(at(1.0, 2.0, 0.0));
    let mut reader = png::Decoder::new(std::io::Cursor::new(image.to_png().unwrap())).read_info().unwrap();
    let mut decoded = vec![0; SIDE * SIDE * 3];
    reader.next_frame(&mut decoded).unwrap();
    assert_eq!(decoded, image.pixels().as_flattened());
}

#[test]
fn a_gif_plays_its_frames_on_time_and_stores_only_what_changes() {
    let frames = [-3.0, 0.0, 0.0].map(|x| red_square(at(x, 2.0, 0.0)));
    let bytes = animated_gif(&frames, 15).unwrap();
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let decoded: Vec<_> = options.read_info(&bytes[..]).unwrap().into_iter().map(Result::unwrap).collect();
    assert_eq!(decoded.iter().map(|frame| frame.delay).collect::<Vec<_>>(), [6, 7, 7]);
    assert!(decoded[2].buffer.chunks(4).all(|pixel| pixel[3] == 0));

    let mut screen = vec![[0u8; 3]; SIDE * SIDE];
    for (frame, image) in decoded.iter().zip(&frames) {
        for (shown, pixel) in screen.iter_mut().zip(frame.buffer.chunks(4)).filter(|(_, pixel)| pixel[3] != 0) {
            shown.copy_from_slice(&pixel[..3]);
        }
        let errors = screen.as_flattened().iter().zip(image.pixels().as_flattened()).map(|(a, b)| a.abs_diff(*b));
        assert!(errors.clone().max() < Some(24), "{:?}", errors.max());
    }
}

#[test]
fn a_gif_that_cannot_be_made_is_refused() {
    let frame = picture(|_| ());
    let small = Image { size: [1, 1], pixels: vec![WHITE] };
    let cause = |frames: &[Image], rate| animated_gif(frames, rate).unwrap_err().to_string();
    assert!(cause(&[], 20).contains("one frame"));
    assert!(cause(&[frame.clone(), small], 20).contains("same size"));
    assert!(cause(&[frame], 0).contains("1 to 50"));
}

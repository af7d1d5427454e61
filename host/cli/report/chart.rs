//! The look that the charts share.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub const INK: RGBColor = RGBColor(0x1f, 0x23, 0x28);
pub const GREY: RGBColor = RGBColor(0x59, 0x63, 0x6e);
pub const GRID: RGBColor = RGBColor(0xe1, 0xe4, 0xe8);

// These two stay apart under the common kinds of colour blindness.
pub const ORDINARY_CORES: RGBColor = RGBColor(0x09, 0x69, 0xda);
pub const TENSOR_CORES: RGBColor = RGBColor(0xc4, 0x4e, 0x00);

/// The pixels at the top that the title and the subtitle take.
pub const HEAD: u32 = 76;

pub type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// An SVG of what `draw` draws. It brings its own white ground, so it suits light and dark pages.
pub fn svg(
    size: (u32, u32),
    [title, subtitle]: [&str; 2],
    draw: impl FnOnce(&Canvas) -> Drawn,
) -> String {
    let mut svg = String::new();
    let paint = |canvas: Canvas| {
        canvas.fill(&WHITE)?;
        canvas.draw_text(title, &lettering(24, INK, HPos::Left), (20, 26))?;
        canvas.draw_text(subtitle, &lettering(16, GREY, HPos::Left), (20, 50))?;
        draw(&canvas)?;
        canvas.present()
    };
    paint(SVGBackend::with_string(&mut svg, size).into_drawing_area())
        .expect("a string takes whatever is drawn");
    svg
}

/// Text that has its point at half its height, and at its `anchor` from side to side.
pub fn lettering(size: u32, colour: RGBColor, anchor: HPos) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&colour).pos(Pos::new(anchor, VPos::Center))
}

/// The number at a tick of an axis. As f32 it loses the noise in its last digits.
pub fn tick(value: &f64) -> String {
    (*value as f32).to_string()
}

/// The colour of the kernel of this name.
pub fn colour_of(kernel: &str) -> RGBColor {
    let known = warpsmith_ops::catalog::named(kernel, None);
    if known.is_ok_and(|kernel| kernel.uses_tensor_cores) { TENSOR_CORES } else { ORDINARY_CORES }
}

/// Says what the two colours mean, in a line that starts at a pixel.
pub fn legend(canvas: &Canvas, (x, y): (i32, i32)) -> Drawn {
    let keys = [(x, ORDINARY_CORES, "ordinary cores"), (x + 130, TENSOR_CORES, "tensor cores")];
    keys.into_iter().try_for_each(|(x, colour, meaning)| {
        canvas.draw(&Rectangle::new([(x, y - 6), (x + 12, y + 6)], colour.filled()))?;
        canvas.draw_text(meaning, &lettering(16, INK, HPos::Left), (x + 18, y))
    })
}

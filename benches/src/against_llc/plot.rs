//! Our time against llc's as SVG, on logarithmic axes.

use std::fmt::Write;

use crate::Times;

/// The pixels for a factor of ten, and those around the axes.
const DECADE: f64 = 100.0;
const MARGIN: f64 = 60.0;
/// The powers of ten at the ends of the axes, in milliseconds.
const LLC_RANGE: [i32; 2] = [0, 5];
const OUR_RANGE: [i32; 2] = [-1, 3];
const RATIOS: [f64; 3] = [10.0, 30.0, 100.0];

fn along([first, last]: [i32; 2], milliseconds: f64) -> f64 {
    DECADE * (milliseconds.log10().clamp(first.into(), last.into()) - f64::from(first))
}

fn x(llc: f64) -> f64 {
    MARGIN + along(LLC_RANGE, llc)
}

fn y(ours: f64) -> f64 {
    MARGIN + along(OUR_RANGE, f64::INFINITY) - along(OUR_RANGE, ours)
}

/// A dot for each input, among lines of equal ratio.
pub fn scatter(all: &[Times]) -> String {
    let (left, right, top, bottom) = (x(0.0), x(f64::INFINITY), y(f64::INFINITY), y(0.0));
    let (width, height) = (right + MARGIN, bottom + MARGIN);
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' font-family='sans-serif' \
         font-size='12' text-anchor='middle'>\n<rect width='100%' height='100%' fill='white'/>\n"
    );
    let mut line = |[x1, y1, x2, y2]: [f64; 4], color: &str, (label, x, y): (&str, f64, f64)| {
        _ = writeln!(svg, "<path d='M{x1:.0} {y1:.0}L{x2:.0} {y2:.0}' stroke='{color}'/>");
        _ = writeln!(svg, "<text x='{x:.0}' y='{y:.0}'>{label}</text>");
    };
    for time in (LLC_RANGE[0]..=LLC_RANGE[1]).map(|power| 10f64.powi(power)) {
        line([x(time), top, x(time), bottom], "#ddd", (&time.to_string(), x(time), bottom + 18.0));
    }
    for time in (OUR_RANGE[0]..=OUR_RANGE[1]).map(|power| 10f64.powi(power)) {
        line([left, y(time), right, y(time)], "#ddd", (&time.to_string(), left - 22.0, y(time) + 4.0));
    }
    for ratio in RATIOS {
        let [from, to] = OUR_RANGE.map(|power| x(ratio * 10f64.powi(power)));
        line([from, bottom, to, top], "#999", (&format!("{ratio}x"), to, top - 6.0));
    }
    line([left, bottom, right, bottom], "black", ("llc -O2, ms", width / 2.0, bottom + 42.0));
    line([left, top, left, bottom], "black", ("wavelift, ms", left, top - 14.0));
    for Times { ours, llc } in all {
        let (x, y) = (x(1e3 * llc.as_secs_f64()), y(1e3 * ours.as_secs_f64()));
        _ = writeln!(svg, "<circle cx='{x:.0}' cy='{y:.0}' r='3' fill='#1764ab' fill-opacity='0.7'/>");
    }
    svg + "</svg>\n"
}

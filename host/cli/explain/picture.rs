//! Draws one request: the lanes of a warp above, and the memory that they reach below.

use maud::{Markup, html};
use warpsmith_runtime::profile::{BANK_BYTES, BANKS, Entry, Request, SECTOR_BYTES};
use warpsmith_runtime::{Space, Variable};

/// A lane and a bank are this wide, and the picture is 32 of them.
const COLUMN: f64 = 20.0;
const WIDTH: f64 = 32.0 * COLUMN;
const LANE_HEIGHT: f64 = 16.0;
const MEMORY_TOP: f64 = 62.0;
const SECTOR_HEIGHT: f64 = 22.0;

/// Nothing, for an entry that makes no requests.
pub fn figure(entry: &Entry) -> Markup {
    let Some((request, variable)) = entry.sample.as_ref().zip(entry.variable.as_ref()) else {
        return html! {};
    };
    let ([x, y, z], warp, counts) = (request.block, request.warp, request.counts());
    let ((memory, height), is_wasteful, cost) = match request.space {
        Space::Global => {
            let (sectors, used, moved) = (counts.sectors, counts.bytes_used, counts.bytes_moved);
            let cost = format!("{}: {used} of {moved} bytes are used", some(sectors, "sector"));
            (sectors_of(request, variable), sectors > 1 && 2 * used < moved, cost)
        }
        Space::Shared => {
            let cost = some(counts.bank_conflicts, "bank conflict");
            (banks_of(request, variable), counts.bank_conflicts > 0, cost)
        }
    };
    html! {
        figure {
            figcaption {
                b { (entry.operation.name()) " of " code { (variable.name) } } " "
                span.cost.bad[is_wasteful] { (cost) }
                small { (format!("The costliest request: warp {warp} of block ({x}, {y}, {z})")) }
            }
            svg viewBox=(format!("-1 -1 {} {}", WIDTH + 2.0, height + 2.0)) role="img" aria-label=(cost) {
                (memory)
                (lanes(request, variable))
            }
        }
    }
}

/// Finer than a screen shows, and short in the file.
fn tenths(length: f64) -> String {
    format!("{length:.1}")
}

fn some(count: u64, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

/// The lanes that take part, and where each goes.
fn active(request: &Request) -> impl Iterator<Item = (usize, usize)> + Clone {
    request.offsets.iter().enumerate().filter_map(|(lane, offset)| Some((lane, (*offset)?)))
}

fn distinct(values: impl Iterator<Item = usize>) -> Vec<usize> {
    values.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

fn lanes(request: &Request, variable: &Variable) -> Markup {
    html! {
        @for (lane, offset) in request.offsets.iter().enumerate() {
            g.lane.idle[offset.is_none()] {
                title {
                    "lane " (lane) ": "
                    @if let Some(offset) = offset { (variable.element(*offset)) } @else { "idle" }
                }
                rect x=(lane as f64 * COLUMN + 1.0) width=(COLUMN - 2.0) height=(LANE_HEIGHT) rx="3" {}
                text x=((lane as f64 + 0.5) * COLUMN) y=(LANE_HEIGHT - 4.5) { (lane) }
            }
        }
    }
}

fn wire(lane: usize, to: f64, collides: bool) -> Markup {
    let from = (lane as f64 + 0.5) * COLUMN;
    html! { line.wire.bad[collides] x1=(from) y1=(LANE_HEIGHT) x2=(tenths(to)) y2=(MEMORY_TOP) {} }
}

/// The sectors in the order of their addresses, with a gap wherever others lie between.
fn sectors_of(request: &Request, variable: &Variable) -> (Markup, f64) {
    const GAP: f64 = 0.3;
    let offsets = distinct(active(request).map(|(_, offset)| offset));
    let sectors = distinct(offsets.iter().map(|offset| offset / SECTOR_BYTES));
    let mut starts = vec![0.0];
    for pair in sectors.windows(2) {
        starts
            .push(starts[starts.len() - 1] + if pair[1] == pair[0] + 1 { 1.0 } else { 1.0 + GAP });
    }
    let span = starts[starts.len() - 1] + 1.0;
    let size = WIDTH / span.max(4.0);
    let x_of = |offset: usize| {
        let nth = sectors.partition_point(|&sector| sector < offset / SECTOR_BYTES);
        let within = (offset % SECTOR_BYTES) as f64 / SECTOR_BYTES as f64;
        (WIDTH - span * size) / 2.0 + (starts[nth] + within) * size
    };
    let used = size * request.width as f64 / SECTOR_BYTES as f64;
    let piece = |class: &str, offset, width: f64| {
        html! {
            rect class=(class) x=(tenths(x_of(offset))) y=(MEMORY_TOP)
                width=(tenths(width)) height=(SECTOR_HEIGHT) {
                title { (variable.element(offset)) }
            }
        }
    };
    let (label, ends) = (MEMORY_TOP + SECTOR_HEIGHT + 13.0, [offsets.first(), offsets.last()]);
    let ends = distinct(ends.into_iter().flatten().copied());
    let markup = html! {
        @for (lane, offset) in active(request) { (wire(lane, x_of(offset) + used / 2.0, false)) }
        @for sector in &sectors { (piece("unused", sector * SECTOR_BYTES, size)) }
        @for &offset in &offsets { (piece("used", offset, used)) }
        @for sector in &sectors { (piece("sector", sector * SECTOR_BYTES, size)) }
        @for (offset, (class, shift)) in ends.into_iter().zip([("start", 0.0), ("end", used)]) {
            text class=(class) x=(tenths(x_of(offset) + shift)) y=(label) {
                (variable.element(offset))
            }
        }
    };
    (markup, label + 4.0)
}

/// A column for each bank, and in it a cell for each word that it must serve. Each row is a pass.
fn banks_of(request: &Request, variable: &Variable) -> (Markup, f64) {
    let row = if request.counts().passes > 8 { 5.0 } else { 13.0 };
    let (mut cells, mut passes) = (Vec::new(), 0);
    for first_lane in (0..request.offsets.len()).step_by(request.lanes_per_pass()) {
        let group = active(request)
            .filter(|(lane, _)| (first_lane..first_lane + request.lanes_per_pass()).contains(lane));
        let words = distinct(group.clone().map(|(_, offset)| offset / BANK_BYTES));
        let rivals = |word: usize| words.iter().filter(move |&other| other % BANKS == word % BANKS);
        let across = (request.width / BANK_BYTES).max(1) as f64 * COLUMN;
        for (lane, offset) in group {
            let word = offset / BANK_BYTES;
            cells.push(wire(
                lane,
                (word % BANKS) as f64 * COLUMN + across / 2.0,
                rivals(word).count() > 1,
            ));
        }
        for &word in &words {
            let (x, pass) = (
                (word % BANKS) as f64 * COLUMN,
                passes + rivals(word).filter(|&&other| other < word).count(),
            );
            cells.push(html! {
                rect.used.bad[rivals(word).count() > 1] x=(x + 1.0) y=(MEMORY_TOP + 1.0 + pass as f64 * row)
                    width=(across - 2.0) height=(row - 1.0) {
                    title { (variable.element(word * BANK_BYTES)) ", in pass " (pass + 1) }
                }
            });
        }
        passes += words.iter().map(|&word| rivals(word).count()).max().unwrap_or(0);
    }
    let height = passes as f64 * row + 1.0;
    let markup = html! {
        @for bank in 0..BANKS {
            rect.bank x=(bank as f64 * COLUMN) y=(MEMORY_TOP) width=(COLUMN) height=(height) {}
            text.middle x=((bank as f64 + 0.5) * COLUMN) y=(MEMORY_TOP + height + 12.0) { (bank) }
        }
        @for cell in cells { (cell) }
    };
    (markup, MEMORY_TOP + height + 16.0)
}

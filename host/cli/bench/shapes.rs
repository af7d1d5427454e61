//! The tables of `bench` for the library on real shapes, layouts and batches.

use warpsmith_lab::bench::cases::{ERROR_FLOOR, shape_label};
use warpsmith_lab::bench::shapes::{LAYOUTS, LEAST_SPEEDUP, MOST_OVER_NN, NN, NT, Product, Set};

use super::cells::{error, verdict};
use super::record::Record;
use super::sets::{self, Entry};
use crate::report::table::Column::{Numbers, Words};
use crate::report::table::Table;
use crate::report::{number, ratio};

const MOST_LISTED_LOSSES: usize = 25;

const SWEEP: &str = "The sweep";
const MODELS: [(Set, &str); 2] = [
    (Set::Gpt2, "A training step of GPT-2 124M"),
    (Set::MiniLm, "A step of fine-tuning all-MiniLM-L6-v2"),
];

/// Every product of the sweep and of the models, which are too many for a page.
pub fn details(record: &Record) -> Vec<Table<'static>> {
    let sets = [(Set::Sweep, SWEEP)].into_iter().chain(MODELS);
    sets.map(|(set, title)| list(title, &sets::entries(record, set), |_| None)).collect()
}

/// The small sets, and what the large ones come to.
pub fn tables(record: &Record) -> Vec<Table<'static>> {
    let [singles, layouts, batches, reuse] =
        [Set::Singles, Set::Layouts, Set::Batches, Set::Reuse].map(|of| sets::entries(record, of));
    let over_nn = |entry: &Entry| {
        let over = time_over(entry, Product { is_transposed: NN, ..entry.product }, &layouts)?;
        Some(format!("{} NN{}", ratio(over), verdict(Some(over <= MOST_OVER_NN))))
    };
    let over_unprepared = |entry: &Entry| {
        let over = time_over(entry, Product { is_b_prepared: false, ..entry.product }, &reuse)?;
        Some(format!("{} unprepared", ratio(over)))
    };
    let most = format!("The target is at most {} the time of NN.", ratio(MOST_OVER_NN));
    vec![
        list("The library on single products", &singles, |_| None),
        list("Transposed operands", &layouts, over_nn).with_notes([most]),
        grid(&sets::entries(record, Set::Grid)),
        list("Strided batches", &batches, |_| None),
        list("A prepared operand", &reuse, over_unprepared)
            .with_notes(["Preparing B is not timed."]),
        summary(record),
        losses(record),
    ]
}

/// The time of `entry` as a ratio to that of an `other` product.
fn time_over(entry: &Entry, other: Product, among: &[Entry]) -> Option<f64> {
    let other = among.iter().find(|it| it.product == other && other != entry.product)?;
    Some(entry.row.ms? / other.row.ms?)
}

fn list(
    title: &str,
    entries: &[Entry],
    compare: impl Fn(&Entry) -> Option<String>,
) -> Table<'static> {
    let columns = [
        Words("M x N x K"),
        Words("layout"),
        Numbers("occurs"),
        Words("kernel"),
        Numbers("ms"),
        Numbers("TFLOP/s"),
        Numbers("error"),
        Numbers("SGEMM ms"),
        Numbers("its error"),
        Numbers("speed-up"),
        Words("target"),
        Words("time"),
    ];
    let are_weighted = entries.iter().any(|entry| entry.occurrences > 1);
    let line = |entry @ &Entry { product, occurrences, row }: &Entry| {
        let sgemm = &row.main_baseline;
        [
            shape_label(&product.sides()),
            product.manner(),
            if are_weighted { occurrences.to_string() } else { String::new() },
            row.subject.kernel.clone(),
            if row.verified { number(row.ms) } else { "WRONG".into() },
            number(row.tflops),
            row.relative_error.map(error).unwrap_or_default(),
            sgemm.ms.map_or("not installed".into(), |ms| number(Some(ms))),
            sgemm.error.map(error).unwrap_or_default(),
            entry.speedup().map(ratio).unwrap_or_default(),
            row.target.map(|least| ratio(least) + verdict(row.target_met)).unwrap_or_default(),
            compare(entry).unwrap_or_default(),
        ]
    };
    Table::new(title, columns, entries.iter().map(line))
}

fn grid(entries: &[Entry]) -> Table<'static> {
    let [nn, nt, tn, tt, added] = ["NN", "NT", "TN", "TT", "NT, beta = 1"].map(Numbers);
    let line = |sides: [usize; 3]| {
        let cell = |product| match entries.iter().find(|entry| entry.product == product) {
            Some(entry) if !entry.row.verified => "WRONG".into(),
            Some(entry) => entry.speedup().map_or(number(entry.row.ms) + " ms", ratio),
            None => String::new(),
        };
        let [nn, nt, tn, tt] = LAYOUTS.map(|layout| cell(Product::new(sides, layout)));
        [
            shape_label(&sides),
            nn,
            nt,
            tn,
            tt,
            cell(Product { beta: 1.0, ..Product::new(sides, NT) }),
        ]
    };
    let mut shapes = Vec::from_iter(entries.iter().map(|entry| entry.product.sides()));
    shapes.dedup();
    let columns = [Words("M x N x K"), nn, nt, tn, tt, added];
    Table::new("Speed-ups by shape and layout", columns, shapes.into_iter().map(line))
}

fn summary(record: &Record) -> Table<'static> {
    let mut lines = Vec::new();
    let mut add = |what: String, set: Set, ms: Option<[f64; 2]>, speedup, least: Option<f64>| {
        let timed = sets::timed(record, set);
        let timed: u64 = timed.iter().map(|(entry, _)| u64::from(entry.occurrences)).sum();
        let all: u64 = set.members().iter().map(|member| u64::from(member.occurrences)).sum();
        // A part of a set can neither meet its target nor miss it.
        let is_whole = timed >= all;
        let target = |least| ratio(least) + verdict(is_whole.then_some(speedup >= least));
        lines.push([
            what,
            if is_whole { timed.to_string() } else { format!("{timed} of {all}") },
            number(ms.map(|[ours, _]| ours)),
            number(ms.map(|[_, theirs]| theirs)),
            ratio(speedup),
            least.map(target).unwrap_or_default(),
        ]);
    };
    let sweep = sets::timed(record, Set::Sweep);
    if let Some(worst) = sweep.iter().map(|&(_, speedup)| speedup).reduce(f64::min) {
        let mean = sets::geometric_mean(&sweep);
        add(format!("{SWEEP}: geometric mean"), Set::Sweep, None, mean, Set::Sweep.target());
        add(format!("{SWEEP}: minimum"), Set::Sweep, None, worst, Some(LEAST_SPEEDUP));
    }
    for (set, title) in MODELS {
        let [ours, theirs] = sets::totals(&sets::timed(record, set));
        if ours > 0.0 {
            add(title.into(), set, Some([ours, theirs]), theirs / ours, set.target());
        }
    }
    let columns = [
        Words("set"),
        Numbers("products"),
        Numbers("ms"),
        Numbers("SGEMM ms"),
        Numbers("speed-up"),
        Words("target"),
    ];
    let errors = Vec::from_iter(distinct(record).iter().filter_map(|entry| entry.row.error_met));
    let accuracy = format!(
        "The error is at most SGEMM's, or {ERROR_FLOOR:e}, on {} of {} distinct products.",
        errors.iter().filter(|&&is_met| is_met).count(),
        errors.len()
    );
    Table::new("The sweep and the models", columns, lines)
        .with_notes(["Where a product has a bias we add it, and SGEMM does not."])
        .with_notes((!errors.is_empty()).then_some(accuracy))
}

/// Wrong results, and then the worst speed-ups below 1.
fn losses(record: &Record) -> Table<'static> {
    let mut losses = distinct(record);
    let all = losses.len();
    losses.retain(|entry| !entry.row.verified || entry.speedup().is_some_and(|it| it < 1.0));
    losses.sort_by(|a, b| a.speedup().unwrap_or(0.0).total_cmp(&b.speedup().unwrap_or(0.0)));
    let count = format!("We lose on {} of the {all} distinct products of all sets.", losses.len());
    let is_cut = losses.len() > MOST_LISTED_LOSSES;
    losses.truncate(MOST_LISTED_LOSSES);
    list("Where we lose to SGEMM", &losses, |_| None)
        .with_notes([count])
        .with_notes(is_cut.then_some("These are the worst; `--csv` has them all."))
}

/// Each product once, whatever sets it is in.
fn distinct(record: &Record) -> Vec<Entry<'_>> {
    let mut distinct: Vec<Entry> = Vec::new();
    for entry in Set::ALL.into_iter().flat_map(|set| sets::entries(record, set)) {
        if distinct.iter().all(|known| known.product != entry.product) {
            distinct.push(Entry { occurrences: 1, ..entry });
        }
    }
    distinct
}

//! `warpsmith-runtime`: the inspector, and the findings and profiles that it has from the emulator.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::iter::Sum;
use std::ops::AddAssign;
use std::panic::Location;
use std::time::Duration;

use libtest_mimic::Trial;
use warpsmith_device::prelude::*;
use warpsmith_runtime::profile::{self, Counts, Entry, Limit, Operation, Profile, Request};
use warpsmith_runtime::{Cause, Element, Finding, Inspector, SourceLine, Space, Unseen};
use warpsmith_runtime::{Variable, Witness};

use super::{Auto, Threadsafe, implement};

pub fn all() -> Vec<Trial> {
    crate::trials![
        a_race_is_found_with_its_element_and_its_witnesses,
        each_cause_keeps_its_kind,
        a_profile_counts_each_line,
    ]
}

implement!(Inspector: Threadsafe);
implement!(Unseen, Element, Space: Auto + Copy + Debug + Display + Eq);
implement!(Cause, Finding: Auto + Clone + Error + Eq);
implement!(SourceLine: Auto + Clone + Debug + Display + Ord);
implement!(Witness, Request: Auto + Clone + Debug + Eq);
implement!(Variable: Auto + Copy + Debug + Eq);
implement!(Space, Operation: Hash);
implement!(Operation: Auto + Copy + Debug + Ord);
implement!(Counts: Auto + Copy + Debug + Default + Eq + AddAssign + Sum);
implement!(Entry, Profile: Auto + Clone + Debug);
implement!(Limit: Auto + Copy + Debug + Display);

#[kernel]
fn gather(from: &[f32], to: VectorMut<f32>) {
    to.set(grid::col() % to.len(), from[grid::col()]);
}

/// A warp writes `len` elements, and so races if they are fewer than 32.
fn run(inspector: &Inspector, len: usize) {
    let device = inspector.device();
    let from = device.upload(&Vec::from_iter((0..32_u8).map(f32::from))).unwrap();
    let launch = Launch::per_element(32, Dim3::x(32));
    device.launch::<gather>(launch, (&from, &mut device.alloc(len).unwrap())).unwrap();
}

fn a_race_is_found_with_its_element_and_its_witnesses() {
    let inspector = Inspector::checking().with(|options| options.deadline(Duration::from_secs(60)));
    run(&inspector, 32);
    inspector.assert_no_findings();
    let [Unseen { kernel, parameter, .. }] = inspector.unseen()[..] else { panic!() };
    assert_eq!((kernel, parameter), ("gather", "from"));

    run(&inspector, 1);
    let finding = inspector.findings().remove(0);
    let Finding { kernel, cause, witnesses, count, .. } = finding.clone();
    assert!(kernel == Some("gather") && count >= 1_u64 && !cause.help().is_empty());
    let Element { name, space, row, index, .. } = cause.element().unwrap();
    assert_eq!((name, space, row, index), ("to", Space::Global, None::<usize>, 0_usize));
    let Witness { role, block, thread, at } = witnesses[0].clone();
    let at: SourceLine = at.unwrap();
    assert!(at.short().starts_with("findings.rs:") && block == [0_u32; 3] && thread[0] < 32_u32);

    let SourceLine { file, line } = SourceLine::from(Location::caller());
    let witness = Witness { role, block, thread, at: Some(SourceLine { file, line }) };
    assert!(Finding::new(None, cause).with(witness).describe().contains("race"));
}

fn each_cause_keeps_its_kind() {
    let (name, space) = ("tile", Space::Shared);
    let tile = Variable { name, space, start: 0, bytes: 64, element_bytes: 4, cols: Some(4) };
    let element = tile.element(24);
    assert_eq!((element.row, element.index), (Some(1), 2));
    let (axis, arrived, expected) = (String::new(), 1_u32, 2_u32);
    for (kind, cause) in [
        ("race", Cause::Race(element)),
        ("race-between-blocks", Cause::RaceBetweenBlocks(element)),
        ("out-of-bounds", Cause::OutOfBounds { name: Some(name), axis, index: 1_u64, len: 1_u64 }),
        ("misaligned", Cause::Misaligned { element, bytes: 16_usize }),
        ("uninitialised", Cause::Uninitialised(element)),
        ("never-written", Cause::NeverWritten(element)),
        ("divergent-barrier", Cause::DivergentBarrier { arrived, expected }),
        ("divergent-warp", Cause::DivergentWarp { arrived, expected }),
        ("deadlock", Cause::Deadlock { barrier: element, arrivals_due: 1_u32, bytes_due: 0_i64 }),
        ("endless-loop", Cause::EndlessLoop { deadline: Duration::ZERO }),
        ("copy-not-awaited", Cause::CopyNotAwaited(element)),
        ("product-not-awaited", Cause::ProductNotAwaited),
        ("overwritten-in-use", Cause::OverwrittenInUse(element)),
        ("peer-may-have-ended", Cause::PeerMayHaveEnded),
        ("bad-launch", Cause::BadLaunch(String::new())),
        ("panic", Cause::Panic(String::new())),
        ("illegal-instruction", Cause::Illegal("")),
        ("no-resources", Cause::NoResources),
    ] {
        assert_eq!(cause.kind(), kind);
    }
}

fn a_profile_counts_each_line() {
    let inspector = Inspector::profiling();
    run(&inspector, 32);
    let profile: Profile = inspector.profiles().remove(0);
    let Profile { kernel, blocks, threads, entries, .. } = &profile;
    assert_eq!((*kernel, *blocks, *threads), ("gather", [1_u32; 3], [32_u32, 1, 1]));
    assert_eq!((profile.footprint(), profile.lines().count()), (128_u64, 1));
    let (header, rows): ([&str; 11], Vec<[String; 11]>) = (Profile::HEADER, profile.rows());
    assert!(profile.to_string().contains(header[Profile::TEXT_COLUMNS]) && !rows.is_empty());
    assert!(matches!(profile.limit(), Limit::Launch));

    let Entry { at: SourceLine { .. }, operation, variable, counts, sample, .. } = &entries[0];
    assert_eq!((*operation, variable.unwrap().name), (Operation::GlobalStore, "to"));
    assert!(operation.is_global() && !operation.is_shared() && !operation.name().is_empty());
    assert_eq!(
        [profile.total(Operation::is_global), Counts::total(entries, |_| true)],
        [*counts; 2]
    );
    let Counts { requests, lanes, sectors, bank_conflicts, passes, flops, .. } = *counts;
    assert_eq!([requests, lanes, sectors, bank_conflicts, passes, flops], [1_u64, 32, 4, 0, 1, 0]);
    assert_eq!([counts.bytes_used, counts.bytes_moved], [128_u64; 2]);
    assert_eq!(counts.lanes_per_request(), Some(32.0_f64));

    let request: &Request = sample.as_ref().unwrap();
    let &Request { space, block, warp, width, offsets, .. } = request;
    assert_eq!((space, block, warp, width), (Space::Global, [0_u32; 3], 0_usize, 4_usize));
    assert_eq!((offsets[31], request.lanes_per_pass()), (Some(124_usize), 32_usize));
    assert_eq!(request.counts(), *counts);
    assert_eq!([profile::BANKS, profile::BANK_BYTES, profile::SECTOR_BYTES], [32_usize, 4, 32]);
}

fn _the_other_variants(entry: &Entry) -> ([Operation; 8], [Limit<'_>; 9]) {
    use Limit::*;
    use Operation::*;
    let operations = [
        GlobalLoad,
        GlobalAtomic,
        BulkCopy,
        SharedLoad,
        SharedStore,
        SharedAtomic,
        Fma,
        TensorCore,
    ];
    let [a, b, c, d] = [Uncoalesced, Contention, BankConflicts, IdleLanes].map(|of| of(entry));
    (operations, [a, b, c, d, Bandwidth, GlobalRequests, SharedRequests, Arithmetic, TensorCores])
}

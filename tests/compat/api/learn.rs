//! `warpsmith-learn`. The `learn` folder's tests run the grader.

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::{error, io};

use libtest_mimic::Trial;
use warpsmith_device::kernel::Arch;
use warpsmith_device::prelude::*;
use warpsmith_learn::{Answer, Case, Chapter, Count, EXERCISES, Error, Exercise, Flaw, Grader};
use warpsmith_learn::{Kind, Result, Table, Verdict, examiner};
use warpsmith_runtime::Device;

use super::{Auto, Threadsafe, implement};

pub fn all() -> Vec<Trial> {
    crate::trials![
        an_exercise_describes_itself,
        a_right_answer_gives_what_each_case_expects,
        a_verdict_is_made_of_flaws_and_counts,
        an_error_says_whose_fault_it_is,
    ]
}

implement!(Answer: Threadsafe);
implement!(Error: Threadsafe + error::Error);
implement!(Exercise, Grader, Case: Auto);
implement!(Chapter: Auto + Copy + Debug + Ord);
implement!(Kind: Auto + Copy + Debug + Eq);
implement!(Table: Auto + Clone + Debug + PartialEq);
implement!(Count, Flaw: Auto + Debug + serde::Serialize + serde::de::DeserializeOwned);
implement!(Verdict: Auto + Debug + Default);

fn an_exercise_describes_itself() {
    let exercise: &'static Exercise = Exercise::named("ragged-edge").unwrap();
    let &Exercise { kernel, kind, chapter, hint, starter, .. } = exercise;
    assert_eq!((kernel, kind, chapter), ("ragged_edge", Kind::Bug, Chapter::Threads));
    assert_eq!([exercise.name(), exercise.file_name()], ["ragged-edge", "ragged_edge.rs"]);
    assert!(starter.contains(exercise.task()) && !hint.is_empty());
    assert!(EXERCISES.iter().any(|other| other.kernel == kernel));
    assert_eq!((chapter.number(), chapter.name()), (2_u8, "threads"));
    assert_eq!([Kind::Write, Kind::Bug, Kind::Fast].map(Kind::name), ["write", "bug", "fast"]);

    use Chapter::*;
    let first = [CpuAndGpu, Threads, Copies, Roofline, Matmul, Coalescing, SharedMemory];
    let chapters = first.into_iter().chain([Reductions, Registers, TensorCores, Ptx]);
    assert!(chapters.map(Chapter::number).eq(1..=11));
}

#[kernel]
fn square(x: Vector<f32>, y: VectorMut<f32>) {
    y.set_if_inside(grid::col(), x.get_or_zero(grid::col()) * x.get_or_zero(grid::col()));
}

fn a_right_answer_gives_what_each_case_expects() {
    let answer = Answer::new::<square, usize>(|len| Launch::per_element(len, Dim3::x(128)));
    assert_eq!(answer.arch(), Arch::Sm75);
    let cases: Vec<Case> = Exercise::named("square").unwrap().cases(0_u64);
    assert!(!cases.is_empty());
    for case in &cases {
        let (actual, size): (Table, &String) =
            (answer.run(&Device::emulator(), case).unwrap(), &case.size);
        let expected: &[f32] = case.expected().values();
        assert_eq!(actual.values(), expected, "{size}");
    }
}

fn a_verdict_is_made_of_flaws_and_counts() {
    let count = Count { name: "loads".into(), value: 9_u64, limit: 8_u64, is_upper_limit: true };
    assert_eq!((count.is_within_budget(), count.budget().as_str()), (false, "at most 8"));
    let (sizes, printed) = (vec![String::new()], vec![String::new()]);
    assert!(Verdict { flaws: Vec::new(), sizes, counts: vec![count], printed }.is_pass());

    let Flaw { kind, message, help } = Flaw::new("crash", "it fell", "pick it up");
    assert_eq!([&kind, &message, &help], ["crash", "it fell", "pick it up"]);
    assert!(!Verdict::from(Flaw { kind, message, help }).is_pass());
}

fn an_error_says_whose_fault_it_is() {
    let cause = || io::Error::other("no");
    assert!(matches!(Error::at(Path::new("a"))(cause()), Error::File { .. }));
    assert!(matches!(Exercise::named("none"), Err(Error::UnknownExercise(name)) if name == "none"));
    for (error, is_of_the_machine) in [
        (Error::ForeignFolder(PathBuf::new()), false),
        (Error::NoSuchFolder(PathBuf::new()), false),
        (Error::File { path: PathBuf::new(), cause: cause() }, false),
        (Error::NoTool { program: String::new(), cause: cause() }, true),
        (Error::CannotRun(cause()), true),
        (Error::Build(String::new()), true),
    ] {
        let help: &'static str = error.help();
        assert!(error.is_of_the_machine() == is_of_the_machine && !help.is_empty(), "{error}");
    }
}

fn _grading(folder: &Path, exercise: &Exercise, source: &[u8], seed: u64) -> Result<Verdict> {
    Grader::prepare(folder)?.grade(exercise, source, folder, seed)
}

fn _examining(launch: fn((usize, usize)) -> Launch) -> Result<(), Box<dyn error::Error>> {
    examiner::main("square", &Answer::new::<square, _>(launch))
}

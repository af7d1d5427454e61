//! Every subcommand, flag, alias and value of the release's help still works, with the same status.
//!
//! `learn`'s grading flags are with the `learn` folder, and `languages` is among the JSON's calls.

use libtest_mimic::Trial;

use crate::inputs;

/// Choices that are too long to stand in a line, by name.
const LISTS: [(&str, &str); 5] = [
    (
        "COMMANDS",
        "matmul|vecadd|saxpy|sum|transpose|check|explain|bench|roofline|languages|\
         ptx|learn|learn list|learn hint|learn watch|learn grade|new|kernels|doctor|completions",
    ),
    ("RUNS", "matmul|vecadd|saxpy|sum|transpose"),
    (
        "MATMULS",
        "uncoalesced|naive|tiled|register-tiled|vectorized|pipelined|block-sliced|\
         warp-sliced|narrow|matvec|vecmat|mma|wgmma|split-mma|split-wgmma",
    ),
    (
        "OTHER_KERNELS",
        "vecadd|saxpy|vecadd-vectorized|saxpy-vectorized|transpose-plain|\
         transpose-tiled|transpose-padded|sum-atomic|sum-tree|sum-shuffle",
    ),
    (
        "ASSUMPTIONS",
        "header|no-header|index|no-index|decimal-point|decimal-comma|columns|header,no-index",
    ),
];

/// The exit status of some command lines, in which `{a|b}` stands for each of `a` and `b`.
const LINES: &[(i32, &str)] = &[
    (0, "{-h|--help|help|-V|--version|--json kernels|kernels|doctor|learn help}"),
    (0, "{COMMANDS} {-h|--help}"),
    (0, "help {COMMANDS}"),
    (0, "{RUNS} {0|3} --backend {auto|emulator|cpu}"),
    (0, "{RUNS} 3 {--kernel auto|--dtype f32|--data uniform|--data gaussian|--no-verify}"),
    (0, "{RUNS} 3 --seed 18446744073709551615 --out c.npy"),
    (0, "{RUNS} 3 --backend emulator --block {32|32,1}"),
    (3, "{RUNS} 3 {--backend gpu|--device 0}"),
    (0, "{matmul 2 3 4|transpose 2 3} --out c.{npy|csv|tsv|txt}"),
    (0, "matmul 3 --dtype {f16|bf16} --backend {cpu|emulator}"),
    (0, "{matmul|vecadd|saxpy} --a a.csv --b a.csv --assume {no-header|no-index,columns}"),
    (0, "{vecadd|saxpy} --x a.csv --y a.csv"),
    (0, "{sum --a|sum --x|transpose --a} a.csv --assume {ASSUMPTIONS}"),
    (0, "matmul 3 1 5 --backend emulator --kernel {MATMULS}"),
    (0, "matmul 3 --backend emulator --kernel {mma|wgmma} --dtype {f16|bf16}"),
    (0, "vecadd 3 --backend emulator --kernel {vecadd|vecadd-vectorized}"),
    (0, "saxpy 3 --backend emulator --kernel {saxpy|saxpy-vectorized}"),
    (0, "sum 3 --backend emulator --kernel sum-{atomic|tree|shuffle}"),
    (0, "transpose 3 --backend emulator --kernel transpose-{plain|tiled|padded}"),
    (0, "{check|explain} {MATMULS} 1"),
    (0, "{check|explain} {OTHER_KERNELS} 3"),
    (0, "{check|explain} {vecadd|naive 2 3 4|transpose-plain 2 3}"),
    (0, "{check|explain} naive 3 {--dtype f32|--block 8,4|--seed 1}"),
    (0, "{check|explain} naive 3 --deadline {60.5|inf}"),
    (0, "{check|explain} mma 3 --dtype {f16|bf16}"),
    (0, "explain tiled 3 --html page.html"),
    (0, "ptx {MATMULS}"),
    (0, "ptx {OTHER_KERNELS}"),
    (0, "ptx {tiled --whole|tiled --dtype f32|mma --dtype f16|wgmma --dtype bf16}"),
    (3, "bench {--device 1|wgmma|--baseline bench.json|--csv|--svg|--markdown}"),
    (0, "bench {tiled --csv|--csv b.csv --svg b.svg --markdown|--svg} --from bench.json"),
    (3, "roofline {--device 1|--svg|--markdown}"),
    (0, "roofline {--svg|--svg r.svg --markdown} --from roofline.json"),
    (0, "{learn|learn list|learn hint|learn hint ragged-edge} --dir mine --seed 1"),
    (0, "new mine"),
    (0, "completions {bash|elvish|fish|powershell|zsh}"),
    (2, "{matmul|matmul 1 2|matmul -1|matmul --a a.csv|matmul 3 --a a.csv --b a.csv}"),
    (2, "{no-such-command|kernels --no-such-flag|learn vecadd hint}"),
    (2, "{bench --from bench.json|roofline --from roofline.json} --device 0"),
];

pub fn all() -> Vec<Trial> {
    let trial = |&(status, line): &'static (i32, &str)| {
        crate::trial(format!("flags::status_is_{status}_for `{line}`"), move || {
            let machine = inputs::machine();
            let flaws = expand(line).into_iter().filter_map(|arguments| {
                let output = machine.command(&arguments).output().unwrap();
                let stderr = String::from_utf8_lossy(&output.stderr);
                let is_same = output.status.code() == Some(status);
                (!is_same).then(|| format!("{arguments}: {}\n{stderr}", output.status))
            });
            let flaws = String::from_iter(flaws);
            assert!(flaws.is_empty(), "{flaws}");
        })
    };
    LINES.iter().map(trial).collect()
}

fn expand(line: &str) -> Vec<String> {
    let Some((before, rest)) = line.split_once('{') else { return vec![line.into()] };
    let (choices, after) = rest.split_once('}').unwrap();
    let choices = LISTS.iter().find(|(name, _)| *name == choices).map_or(choices, |list| list.1);
    choices.split('|').flat_map(|choice| expand(&format!("{before}{choice}{after}"))).collect()
}

//! `cargo run -p own-kernels -- --help`

fn main() -> std::process::ExitCode {
    warpsmith_tools::main(own_kernels::PTX, &own_kernels::CASES)
}

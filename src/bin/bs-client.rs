#[path = "../examples.rs"]
mod examples;

fn main() -> std::process::ExitCode {
    bs_worker::os::with_large_stack(|| bs_client::cli::main(examples::ALL))
}

#[path = "../examples.rs"]
mod examples;

fn main() -> std::process::ExitCode {
    bs_client::cli::main(examples::ALL)
}

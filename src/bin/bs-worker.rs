fn main() -> std::process::ExitCode {
    bs_worker::springs::main()
}

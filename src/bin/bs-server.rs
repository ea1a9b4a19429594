fn main() -> std::process::ExitCode {
    bs_server::springs::main()
}

//! How this process starts others.

use std::io::{self, Write};
use std::process::{Child, Command, Stdio};

use crate::system::process::{ProcessTree, spawn_in_own_group};

/// Starts a process that misses the terminal's Ctrl-C. Its standard input gets `input`, and stays open.
pub fn spawn_detached(command: &mut Command, input: &str) -> io::Result<Child> {
    let mut child = spawn_in_own_group(command.stdin(Stdio::piped()))?;
    send(input, &mut child);
    Ok(child)
}

/// The same, for a process that can be killed together with its children.
pub fn spawn_tree(command: &mut Command, input: &str) -> io::Result<(Child, ProcessTree)> {
    let mut child = spawn_in_own_group(command.stdin(Stdio::piped()))?;
    // First, because a child of ours starts no other until it has its input.
    let tree = ProcessTree::of(&mut child)?;
    send(input, &mut child);
    Ok((child, tree))
}

fn send(input: &str, child: &mut Child) {
    if let Some(stdin) = &mut child.stdin {
        // A child that has ended already is noticed where it is awaited.
        stdin.write_all(input.as_bytes()).ok();
    }
}

/// They speed up a large model's start and its steps by a tenth or more. Only glibc takes notice.
pub fn ask_for_huge_pages(command: &mut Command) {
    const TUNABLES: &str = "GLIBC_TUNABLES";
    if std::env::var_os(TUNABLES).is_none() {
        command.env(TUNABLES, "glibc.malloc.hugetlb=1");
    }
}

//! What a launcher's environment says about this host. Each task or rank is a host, so several may share a machine.

use bs_protocol::Role;

use crate::os::{cores, machine_name, room_for_workers};

/// A `name` or `slots` that the user has given wins.
pub(crate) fn role(launcher: Option<&str>, name: Option<String>, slots: Option<usize>) -> Role {
    let (machine, local_rank, own_slots, launched) = match launcher {
        Some("slurm") => (
            std::env::var("SLURMD_NODENAME").ok(),
            number(&["SLURM_LOCALID"]),
            number(&["SLURM_CPUS_PER_TASK"]).or_else(share_of_node).unwrap_or(1).max(1),
            number(&["SLURM_STEP_NUM_TASKS"]),
        ),
        Some(_) => (
            None,
            number(&["OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID"]),
            1,
            number(&["OMPI_COMM_WORLD_SIZE", "PMI_SIZE"]),
        ),
        None => (None, None, cores(), None),
    };
    let machine = machine.unwrap_or_else(machine_name);
    let name = name.unwrap_or_else(|| match local_rank {
        Some(rank @ 1..) => format!("{machine}-{}", rank + 1),
        _ => machine,
    });
    Role::Host {
        name,
        slots: slots.unwrap_or(own_slots),
        launched: launched.unwrap_or(0),
        room: room_for_workers(),
    }
}

/// From the first of these variables that holds one.
fn number(names: &[&str]) -> Option<usize> {
    names.iter().find_map(|name| std::env::var(name).ok()?.parse().ok())
}

/// Without `--cpus-per-task`, the tasks on a node divide the CPUs that the step has there.
fn share_of_node() -> Option<usize> {
    let list = std::env::var("SLURM_STEP_TASKS_PER_NODE").ok()?;
    let tasks = tasks_on_node(&list, number(&["SLURM_NODEID"])?)?;
    let cpus = number(&["SLURM_CPUS_ON_NODE"])?;
    Some(cpus.checked_div(tasks)? + usize::from(number(&["SLURM_LOCALID"])? < cpus % tasks))
}

/// `2(x3),1` says that the first three nodes have two tasks each, and the fourth has one.
fn tasks_on_node(list: &str, node: usize) -> Option<usize> {
    let mut counts = list.split(',').flat_map(|entry| {
        let (tasks, nodes) = entry.trim_end_matches(')').split_once("(x").unwrap_or((entry, "1"));
        std::iter::repeat_n(tasks, nodes.parse().unwrap_or(1))
    });
    counts.nth(node)?.parse().ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_list_of_tasks_repeats_its_counts() {
        let counts = [0, 2, 3, 5, 6].map(|node| super::tasks_on_node("2(x3),1,16(x2)", node));
        assert_eq!(counts, [Some(2), Some(2), Some(1), Some(16), None]);
    }
}

//! The memory limits of Linux's control groups, in versions 1 and 2. sysinfo reads only the topmost group, while
//! Slurm and systemd limit a process's own, or one between the two.

use std::fs::read_to_string;
use std::path::{Path, PathBuf};

struct Version {
    mount: &'static str,
    limit: &'static str,
    usage: &'static str,
    /// The lines of `memory.stat` that count cached files, which the kernel drops before it kills.
    cache: [&'static str; 2],
}

const V1: Version = Version {
    mount: "sys/fs/cgroup/memory",
    limit: "memory.limit_in_bytes",
    usage: "memory.usage_in_bytes",
    cache: ["total_active_file", "total_inactive_file"],
};
const V2: Version = Version {
    mount: "sys/fs/cgroup",
    limit: "memory.max",
    usage: "memory.current",
    cache: ["active_file", "inactive_file"],
};

pub struct Cgroup {
    pub folder: PathBuf,
    pub limit: u64,
    pub free: u64,
}

/// This process's group and its ancestors, where they have a limit.
pub fn limited_cgroups() -> Vec<Cgroup> {
    if cfg!(target_os = "linux") { limited_groups(Path::new("/")) } else { Vec::new() }
}

/// `root` is the root of the file system.
fn limited_groups(root: &Path) -> Vec<Cgroup> {
    let memberships = read_to_string(root.join("proc/self/cgroup")).unwrap_or_default();
    let memory_groups =
        memberships.lines().filter_map(|line| match line.split_once(':')?.1.split_once(":/")? {
            ("", path) => Some((&V2, path)),
            (controllers, path) => controllers.split(',').any(|name| name == "memory").then_some((&V1, path)),
        });
    // A container may see its own group at the mount itself, and none of the folders on the way there.
    let ancestry = memory_groups.flat_map(|(version, path)| {
        Path::new(path).ancestors().filter_map(|path| version.read(root.join(version.mount).join(path)))
    });
    ancestry.collect()
}

impl Version {
    fn read(&self, folder: PathBuf) -> Option<Cgroup> {
        let number = |file| read_to_string(folder.join(file)).ok()?.trim().parse::<u64>().ok();
        // No limit is "max" in version 2, and nearly 2^63 in version 1.
        let limit = number(self.limit).filter(|&limit| limit < 1 << 62)?;
        let statistics = read_to_string(folder.join("memory.stat")).unwrap_or_default();
        let cache = statistics.lines().filter_map(|line| line.split_once(' '));
        let cache = cache.filter(|(name, _)| self.cache.contains(name));
        let cache: u64 = cache.filter_map(|(_, bytes)| bytes.parse::<u64>().ok()).sum();
        let used = number(self.usage).unwrap_or(0).saturating_sub(cache);
        Some(Cgroup { folder, limit, free: limit.saturating_sub(used) })
    }
}

#[cfg(test)]
mod tests {
    fn free_in(files: &[(&str, &str)]) -> Vec<u64> {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        super::limited_groups(root.path()).iter().map(|group| group.free).collect()
    }

    #[test]
    fn an_ancestor_limits_a_group_of_version_2_and_cached_files_count_as_free() {
        let files = [
            ("proc/self/cgroup", "0::/job_7/step_0/task_0\n"),
            ("sys/fs/cgroup/job_7/step_0/task_0/memory.max", "max\n"),
            ("sys/fs/cgroup/job_7/memory.max", "1000\n"),
            ("sys/fs/cgroup/job_7/memory.current", "900\n"),
            ("sys/fs/cgroup/job_7/memory.stat", "anon 300\nfile 600\ninactive_file 400\nactive_file 100\n"),
            ("sys/fs/cgroup/job_8/memory.max", "5\n"),
        ];
        assert_eq!(free_in(&files), [600]);
    }

    #[test]
    fn version_1_is_read_from_its_memory_controller() {
        let files = [
            ("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/slurm/job_7\n0::/\n"),
            ("sys/fs/cgroup/memory/slurm/job_7/memory.limit_in_bytes", "1000\n"),
            ("sys/fs/cgroup/memory/slurm/job_7/memory.usage_in_bytes", "300\n"),
            ("sys/fs/cgroup/memory/slurm/job_7/memory.stat", "inactive_file 1\ntotal_inactive_file 50\n"),
            ("sys/fs/cgroup/memory/slurm/memory.limit_in_bytes", "2000\n"),
            ("sys/fs/cgroup/memory/slurm/memory.usage_in_bytes", "1900\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"),
            ("sys/fs/cgroup/memory/other/memory.limit_in_bytes", "5\n"),
        ];
        assert_eq!(free_in(&files), [750, 100]);
    }

    #[test]
    fn a_container_finds_its_group_at_the_mount() {
        let files = [
            ("proc/self/cgroup", "4:memory:/docker/1f\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "64\n"),
        ];
        assert_eq!(free_in(&files), [64]);
    }
}

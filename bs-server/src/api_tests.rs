//! A caller's mistakes with the stable API are errors, never panics.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use bs_worker::{Part, Task};
use serde::{Deserialize, Serialize};

use crate::coordinator::Work;
use crate::rounds::Rounds;
use crate::tasks::{InOrder, Tasks};
use crate::{Cluster, ClusterOptions, Error, Plan};

#[derive(Clone, Default, Serialize, Deserialize)]
struct Flattened {
    #[serde(flatten)]
    rest: BTreeMap<String, u8>,
}

impl Task for Flattened {
    const NAME: &str = "task";
    type Output = ();

    fn run(self) {}
}

impl Part for Flattened {
    const NAME: &str = "part";
    type Block = Self;
    type Next = Self;
    type Reply = ();
    type Saved = ();

    fn load(block: Self) -> Self {
        block
    }

    fn advance(&mut self, _: Self) {}

    fn save(&self) {}
}

struct TwoParts {
    requests: usize,
}

impl Plan for TwoParts {
    type Part = Flattened;

    fn parts(&self) -> usize {
        2
    }

    fn block(&self, _: usize) -> Flattened {
        Flattened::default()
    }

    fn next(&mut self) -> Option<Vec<Flattened>> {
        Some(vec![Flattened::default(); self.requests])
    }

    fn collect(&mut self, _: Vec<()>) -> Result<(), Error> {
        Ok(())
    }

    fn snapshot(&mut self, _: Vec<()>) {}
}

#[track_caller]
fn assert_fails<T>(outcome: Result<T, impl ToString>, cause: &str) {
    let message = outcome.err().expect("an error").to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_round_needs_one_request_for_each_part() {
    for requests in [0, 1, 3] {
        let cause = format!("gave {requests} requests for 2 parts");
        assert_fails(Rounds::new(TwoParts { requests }).next_request(), &cause);
    }
}

#[test]
fn a_block_a_request_or_a_task_must_be_plain() {
    let mut rounds = Rounds::new(TwoParts { requests: 2 });
    assert_fails(rounds.load(0), "`flatten`");
    assert_fails(rounds.next_request(), "`flatten`");
    let tasks = InOrder::new([Flattened::default()].into_iter(), |()| Ok(ControlFlow::Continue(())));
    assert_fails(Tasks::new(tasks, 1).next_request(), "`flatten`");
}

#[tokio::test]
async fn a_cluster_does_not_start_in_async_code() {
    assert_fails(Cluster::start("test", &ClusterOptions::default()), "thread of its own");
}

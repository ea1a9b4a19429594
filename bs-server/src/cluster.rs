//! A server inside a program: its listener, its hosts, and blocking calls that run work on them.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use bs_diagnostic::{Diagnostic, Result};
use bs_protocol::{DEFAULT_ADDRESS, Key, ToHost, tell};
use bs_worker::Task;
use bs_worker::os::{Children, allow_quick_restart, raise_file_limit};
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;

use crate::capacity::Demand;
use crate::coordinator::{LOCAL, Work};
use crate::error::Error;
use crate::launch::{Launch, add_local_host};
use crate::listener::{Application, listen};
use crate::options::{ClusterOptions, Launcher};
use crate::outbox::{Detail, Outbox};
use crate::registry::{Shared, check_worker_count};
use crate::rounds::{Plan, Rounds};
use crate::run::Run;
use crate::tasks::{InOrder, Supervisor, Tasks};
use crate::ticket::Ticket;

/// Room for every worker of a run to dial at once.
const BACKLOG: u32 = 4096;

/// A running server and its hosts. Dropping it ends every process that it started.
pub struct Cluster {
    pub(crate) runtime: Runtime,
    pub(crate) shared: Arc<Shared>,
    pub(crate) address: SocketAddr,
    local_workers: Option<Children>,
    launchers: Option<Children>,
    recoveries: AtomicUsize,
}

impl Cluster {
    /// Listens, launches the hosts, and returns when they have joined. `program` is the name of the workers' `Program`.
    pub fn start(program: &'static str, options: &ClusterOptions) -> Result<Cluster, Error> {
        check_may_block()?;
        let key = Some(options.private_key()?);
        let cluster = Cluster::open(program, options, options.private_address(), key, Detail::Notes, None)?;
        if options.listen.is_some() || options.launcher() == Launcher::None {
            tell(format_args!("listening on {}", cluster.address));
        }
        cluster.runtime.block_on(cluster.shared.wait_for_launch())?;
        cluster.runtime.block_on(cluster.shared.wait_for_a_host())?;
        Ok(cluster)
    }

    /// Does not wait for the hosts.
    pub(crate) fn open(
        program: &'static str,
        options: &ClusterOptions,
        default_address: &str,
        key: Option<Key>,
        printed: Detail,
        application: Option<Application>,
    ) -> Result<Cluster, Error> {
        options.check()?;
        raise_file_limit();
        // One thread passes messages fastest. Heavy work leaves it, through `block_in_place`.
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let listener = runtime
            .block_on(async { bind(options.listen.as_deref().unwrap_or(default_address), key.is_some()) })?;
        let address = listener.local_addr()?;
        let shared = Arc::new(Shared {
            program,
            key,
            timeout: options.timeout(),
            local_address: reachable(address).to_string(),
            printed,
            launched: tokio::sync::watch::Sender::new((!options.is_remote()).then_some(Ok(()))),
            launcher_notes: Default::default(),
            registry: Default::default(),
        });
        let local_workers =
            (options.launcher() == Launcher::Local).then(|| add_local_host(&shared)).transpose()?;
        runtime.spawn(listen(listener, shared.clone(), application));
        let launch = options.is_remote().then(|| Launch::start(options, &shared, address)).transpose()?;
        let launchers = launch.map(|launch| {
            let (launchers, shared) = (launch.launchers.clone(), shared.clone());
            runtime.spawn(async move { shared.launched.send_replace(Some(launch.wait(&shared).await)) });
            launchers
        });
        Ok(Cluster { runtime, shared, address, local_workers, launchers, recoveries: AtomicUsize::new(0) })
    }

    /// How many workers the hosts have room for: a good default for their number.
    pub fn slots(&self) -> usize {
        self.shared.slots()
    }

    /// How often lost workers have been replaced.
    pub fn recoveries(&self) -> usize {
        self.recoveries.load(Ordering::Relaxed)
    }

    /// Runs rounds until the plan has no next one.
    pub fn run(&self, plan: &mut impl Plan) -> Result<(), Error> {
        self.drive(Rounds::new(plan))
    }

    /// Runs the supervisor's tasks on `workers` workers until it has no more, or breaks off.
    pub fn supervise(&self, workers: usize, supervisor: &mut impl Supervisor) -> Result<(), Error> {
        check_worker_count(workers)?;
        self.drive(Tasks::new(supervisor, workers))
    }

    /// Runs `tasks` on `workers` workers, and passes their outputs to `each` in the tasks' order.
    pub fn map<T: Task>(
        &self,
        workers: usize,
        tasks: impl IntoIterator<Item = T>,
        each: impl FnMut(T::Output) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        self.supervise(workers, &mut InOrder::new(tasks.into_iter(), each))
    }

    fn drive(&self, mut work: impl Work) -> Result<(), Error> {
        check_may_block()?;
        check_worker_count(work.parts())?;
        self.runtime.block_on(async {
            let outbox = Outbox::new(self.shared.printed, Detail::Nothing);
            let ticket = Ticket::new(&self.shared, CancellationToken::new());
            let mut run =
                Run::start(ticket, vec![0; work.parts()], Demand(vec![0; work.parts()]), outbox, None)?;
            run.act(&mut work)?;
            while !work.is_idle() {
                run.show_step(work.completed());
                let event = run.next_event().await?;
                run.handle(&mut work, event)?;
                run.act(&mut work)?;
            }
            self.recoveries.fetch_add(run.recoveries(), Ordering::Relaxed);
            Ok(())
        })
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        let registry = || self.shared.registry();
        // Runs that heard of the losses to come would start to replace them.
        registry().runs.clear();
        // Hosts that hear this leave quietly, and do not report a lost server. They get half a second.
        registry().hosts.iter().for_each(|(_, orders)| orders(ToHost::Leave));
        let is_remote = |name: &str| self.local_workers.is_none() || name != LOCAL;
        for _ in (0..500).take_while(|_| registry().hosts.iter().any(|(host, _)| is_remote(&host.name))) {
            std::thread::sleep(Duration::from_millis(1));
        }
        self.local_workers.iter().for_each(Children::stop_all);
        self.launchers.iter().for_each(Children::dismiss_all);
    }
}

/// tokio would panic.
fn check_may_block() -> Result<()> {
    let cause = "a Cluster blocks, so it cannot be used in async code or in another run's callback";
    match tokio::runtime::Handle::try_current() {
        Ok(_) => Err(Diagnostic::failure(cause, "use it from a thread of its own")),
        Err(_) => Ok(()),
    }
}

/// Where this machine reaches a server that is bound to `address`.
pub(crate) fn reachable(address: SocketAddr) -> SocketAddr {
    let loopback = if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() };
    SocketAddr::new(if address.ip().is_unspecified() { loopback } else { address.ip() }, address.port())
}

fn bind(name: &str, has_key: bool) -> Result<TcpListener> {
    let addresses = name.to_socket_addrs().map(|addresses| addresses.min_by_key(SocketAddr::is_ipv6));
    let Ok(Some(address)) = addresses else {
        let cure = format!("give --listen as HOST:PORT, as in {DEFAULT_ADDRESS}");
        return Err(Diagnostic::new(format!("cannot find the address {name}"), cure));
    };
    if !address.ip().is_loopback() && !has_key {
        let cause = format!("other machines could reach {name}, so it needs a key");
        return Err(Diagnostic::new(cause, "add --key-file FILE; a missing file is created"));
    }
    let listen = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        allow_quick_restart(&socket)?;
        // Connections inherit this. Nothing else would reveal an idle text client whose machine has vanished.
        socket.set_keepalive(true)?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    let cure = "choose another with --listen; port 0 takes a free one";
    listen().map_err(|error| Diagnostic::failure(format!("cannot listen on {name}: {error}"), cure))
}

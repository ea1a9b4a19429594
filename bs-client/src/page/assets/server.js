// Talking to bs-client. Its events are small; whatever is large is fetched, one request at a time.

/** An answer that says why a request was refused. */
export class Refusal extends Error {
  /** @param {Message} details */
  constructor(details) {
    super(details.cause);
    this.details = details;
  }
}

/**
 * @param {string} path
 * @param {unknown} [body] makes it a POST
 */
export async function request(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const answer = await fetch(path, body === undefined ? {} : post);
  if (answer.ok) return answer;
  throw answer.status === 409 ? new Refusal(await answer.json()) : new Error(await answer.text());
}

/**
 * A packet is the length of its head, the head in JSON, and then numbers, which start at a multiple of 8 bytes.
 * @param {string} path
 * @returns {Promise<{head: any, numbers: ArrayBuffer}>}
 */
export async function fetchPacket(path) {
  const bytes = await (await request(path)).arrayBuffer();
  const end = 8 + new DataView(bytes).getUint32(0, true);
  return { head: JSON.parse(new TextDecoder().decode(bytes.slice(8, end))), numbers: bytes.slice(end) };
}

/**
 * Calls that come while `work` is under way become one more call after it. That is how a slow browser drops frames.
 * @param {() => Promise<unknown>} work
 */
export function oneAtATime(work) {
  let isBusy = false;
  let isWanted = false;
  return async () => {
    isWanted = true;
    if (isBusy) return;
    isBusy = true;
    try {
      while (isWanted) {
        isWanted = false;
        await work();
      }
    } catch (error) {
      // A lost connection is a TypeError, and the stream of events reports that.
      if (!(error instanceof TypeError && /fetch|network|load/i.test(error.message))) throw error;
    } finally {
      isBusy = false;
    }
  };
}

/** @type {Command[]} */
const unsent = [];

const sendAll = oneAtATime(async () => {
  for (const command of unsent.splice(0)) await request("command", command);
});

/**
 * Commands go in order. Of a slider's or a hand's moves that are waiting, only the last is sent.
 * @param {Command} command
 */
export function send(command) {
  /** @param {Command | undefined} any */
  const subject = (any) => (any?.do === "pull" ? any.body : any && "value" in any && "name" in any ? any.name : NaN);
  if (unsent.at(-1)?.do === command.do && subject(unsent.at(-1)) === subject(command)) unsent.pop();
  unsent.push(command);
  sendAll();
}

/**
 * A hidden tab hangs up, since a browser allows only six connections to one address.
 * @param {{state(state: State): void, hosts(hosts: Hosts): void, frame(): void, lost(): void}} handlers
 */
export function listen(handlers) {
  /** @type {EventSource | undefined} */
  let events;
  const connect = () => {
    events?.close();
    if (document.hidden) return;
    events = new EventSource("events");
    events.addEventListener("state", (event) => handlers.state(JSON.parse(event.data)));
    events.addEventListener("hosts", (event) => handlers.hosts(JSON.parse(event.data)));
    events.addEventListener("frame", () => handlers.frame());
    events.addEventListener("error", () => handlers.lost());
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}

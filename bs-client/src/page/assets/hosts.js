// Which host computes which bodies, with move, drain, the command for joining, and what has happened.

import { byId, element, fill, setText } from "./dom.js";
import { messageElement, report } from "./messages.js";
import { counted } from "./numbers.js";
import { request } from "./server.js";
import { seriesVariable } from "./theme.js";

const MOST_WORKERS_LISTED = 100;
const inWords = new Intl.NumberFormat("en", {
  notation: "compact",
  compactDisplay: "long",
  maximumSignificantDigits: 2,
});

/** @type {Map<string, number>} */
const colourOfHost = new Map();
/** @type {Map<string, HTMLElement>} */
const speedOfHost = new Map();

/**
 * A host keeps its colour while it stays, and a new one takes the first that is free.
 * @param {Host[]} hosts
 */
function assignColours(hosts) {
  for (const name of colourOfHost.keys()) if (!hosts.some((host) => host.name === name)) colourOfHost.delete(name);
  for (const { name } of hosts.filter((host) => !colourOfHost.has(host.name))) {
    const taken = new Set(colourOfHost.values());
    let colour = 0;
    while (taken.has(colour)) colour += 1;
    colourOfHost.set(name, colour);
  }
}

/**
 * @param {HTMLButtonElement | HTMLSelectElement} control
 * @param {string} path
 * @param {unknown} order
 */
async function carryOut(control, path, order) {
  control.disabled = true;
  await request(path, order).catch(report);
  control.disabled = false;
}

/**
 * A button if there is one other host, and a menu if there are more.
 * @param {number} worker
 * @param {string[]} others
 */
function mover(worker, others) {
  if (others.length === 0) return null;
  if (others.length === 1) {
    const button = element(
      "button",
      { ariaLabel: `Move worker ${worker} to ${others[0]}`, title: `To ${others[0]}` },
      "Move",
    );
    button.onclick = () => carryOut(button, "move", { worker, host: others[0] });
    return button;
  }
  const options = others.map((name) => element("option", { value: name }, name));
  const menu = element(
    "select",
    { ariaLabel: `Move worker ${worker}` },
    element("option", { value: "" }, "Move to"),
    ...options,
  );
  menu.onchange = async () => {
    await carryOut(menu, "move", { worker, host: menu.value });
    menu.value = "";
  };
  return menu;
}

/**
 * @param {Host} host
 * @param {Hosts} all
 */
function hostCard({ name, slots, isDraining, otherWorkers }, all) {
  const own = all.workers.filter((worker) => worker.host === name);
  const others = all.hosts.filter((host) => host.name !== name && !host.isDraining).map((host) => host.name);
  const drain = element("button", { ariaLabel: `Drain ${name}`, disabled: isDraining || others.length === 0 });
  drain.append(isDraining ? "Draining…" : "Drain");
  drain.title = others.length ? "Move all its work to the others, and let it exit" : "The last host cannot be drained";
  drain.onclick = () => carryOut(drain, "drain", { host: name });
  const speed = element("span", { className: "speed" });
  speedOfHost.set(name, speed);
  const facts = [
    counted(slots, "slot"),
    own.length
      ? counted(
          own.reduce((sum, worker) => sum + worker.bodies, 0),
          "body",
          "bodies",
        )
      : "no work of this run",
    otherWorkers && `${counted(otherWorkers, "worker")} of other runs`,
  ];
  const rows = own.slice(0, MOST_WORKERS_LISTED).map(({ id, range }) => {
    const words = element("span", {}, element("span", { className: "hint" }, `Worker ${id}: `), range);
    return element("li", { className: "row" }, words, mover(id, others));
  });
  const card = element(
    "section",
    { className: "host", ariaLabel: `Host ${name}` },
    element("div", { className: "row" }, element("strong", {}, name), drain),
    element("p", { className: "hint" }, facts.filter(Boolean).join(", "), speed),
    element("ul", {}, ...rows),
    own.length > rows.length ? element("p", { className: "hint" }, `and ${own.length - rows.length} more`) : null,
  );
  card.style.setProperty("--colour", seriesVariable(colourOfHost.get(name) ?? 0));
  return card;
}

/** @param {Hosts["join"]} join */
function joining({ command, remark }) {
  const pieces = remark.split(/(--\S+ \S*\w)/).map((piece, index) => (index % 2 ? element("code", {}, piece) : piece));
  const hint = element("p", { className: "hint" }, ...pieces);
  if (command === null) return [hint];
  const copy = element("button", {}, "Copy");
  copy.onclick = () => navigator.clipboard.writeText(command).then(() => setText(copy, "Copied"), report);
  copy.onblur = () => setText(copy, "Copy");
  return [element("div", { className: "row" }, element("code", {}, command), copy), hint];
}

/** @param {Hosts["events"][number]} event */
function eventRow({ time, text, isLoss }) {
  const clock = element("time", {}, new Date(time).toLocaleTimeString([], { hour12: false }));
  return element("li", { className: isLoss ? "loss" : "" }, clock, text);
}

/**
 * @param {Hosts} all
 * @returns {number[]} the colour of each block
 */
export function showHosts(all) {
  const { hosts, workers, events, join, trouble } = all;
  assignColours(hosts);
  setText(byId("host-count"), String(hosts.length));
  fill(byId("host-list"), [hosts.map((host) => ({ ...host, speed: 0 })), workers, trouble], () => {
    speedOfHost.clear();
    if (trouble) return [messageElement(trouble)];
    return hosts.length
      ? hosts.map((host) => hostCard(host, all))
      : [element("p", {}, "There is no host. One must join.")];
  });
  for (const { name, speed } of hosts) {
    const target = speedOfHost.get(name);
    if (target) setText(target, speed > 0 ? `, ${inWords.format(speed)} body steps a second` : "");
  }
  fill(byId("join"), join, () => joining(join));
  fill(byId("events"), events, () => events.map(eventRow));
  /** @type {number[]} */
  const colours = [];
  for (const { block, host } of workers) colours[block] = colourOfHost.get(host) ?? 0;
  return colours;
}

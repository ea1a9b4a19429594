// Play, pause, step, restart, the speed and the clock.

import { byId, element, fill, setText, typed } from "./dom.js";
import { roundBelow, short } from "./numbers.js";
import { send } from "./server.js";

const speedMenu = typed("speed", HTMLSelectElement);
const progress = typed("progress", HTMLProgressElement);
const FASTEST = "fastest";

let isPlaying = false;
let decimals = 2;

/**
 * Round speeds from a hundredth of `usual` to a hundred times it.
 * @param {number} usual
 */
function speedsAround(usual) {
  const speeds = [roundBelow(usual / 100)];
  while (speeds.length < 13) speeds.push(roundBelow(2.6 * speeds[speeds.length - 1]));
  return speeds;
}

function sendSpeed() {
  send({ do: "speed", value: speedMenu.value === FASTEST ? null : Number(speedMenu.value) });
}

/** @param {number} places */
function shiftSpeed(places) {
  if (!speedMenu.options[speedMenu.selectedIndex + places]) return;
  speedMenu.selectedIndex += places;
  sendSpeed();
}

/** @param {() => void} beforeMoving */
export function setUpTransport(beforeMoving) {
  /** @param {"play" | "pause" | "step" | "restart"} action */
  const act = (action) => {
    beforeMoving();
    send({ do: action });
  };
  byId("play").addEventListener("click", () => act(isPlaying ? "pause" : "play"));
  for (const action of /** @type {const} */ (["step", "restart"])) {
    byId(action).addEventListener("click", ({ detail: pointerClicks }) => {
      act(action);
      // Space would else press it again, where a user who clicks expects it to play.
      if (pointerClicks > 0) byId(action).blur();
    });
  }
  speedMenu.addEventListener("change", sendSpeed);

  /** @type {Record<string, (() => void) | undefined>} */
  const keys = {
    " ": () => byId("play").click(),
    ".": () => byId("step").click(),
    r: () => byId("restart").click(),
    "<": () => shiftSpeed(-1),
    ">": () => shiftSpeed(1),
  };
  document.addEventListener("keydown", (event) => {
    const owners = `input:not([type=range]), select, dialog${event.key === " " ? ", button" : ""}`;
    const isTaken = event.target instanceof Element && event.target.closest(owners);
    const action = keys[event.key.toLowerCase()];
    if (!action || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
    if (!byId("play").checkVisibility()) return;
    event.preventDefault();
    action();
  });
}

/** @param {State} state */
export function showTransport({ phase, speed, usualSpeed, isTouched, window }) {
  if (phase !== "loading") isPlaying = phase === "playing";
  byId("play").ariaLabel = isPlaying ? "Pause" : "Play";
  typed("step", HTMLButtonElement).disabled = phase === "finished" || phase === "failed";
  byId("touched").hidden = !isTouched;
  progress.hidden = window !== null;
  decimals = Math.max(0, 2 - Math.floor(Math.log10(usualSpeed)));
  fill(speedMenu, usualSpeed, () => [
    ...speedsAround(usualSpeed).map((value) => element("option", { value: String(value) }, `${short(value)}×`)),
    element("option", { value: FASTEST }, "Fastest"),
  ]);
  const value = speed === null ? FASTEST : String(speed);
  if (speedMenu.value !== value) speedMenu.value = value;
}

/**
 * @param {number} t
 * @param {number | null} stop
 */
export function showTime(t, stop) {
  const fixed = t.toFixed(Math.min(decimals, 20));
  // A single step may be finer than the clock of a run that plays.
  setText(byId("time"), isPlaying && decimals <= 6 ? fixed : short(t, 8));
  progress.value = stop ? t / stop : 0;
}

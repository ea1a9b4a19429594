// Joins the server's events to the parts of the page.

import { byId, setText, typed } from "./dom.js";
import { listExamples } from "./examples.js";
import { Gestures } from "./gestures.js";
import { showHosts } from "./hosts.js";
import { report, showDisconnected, showMessages } from "./messages.js";
import { Modes } from "./modes.js";
import { counted } from "./numbers.js";
import { drawPlots, setUpPlots, showPlots, updatePlots } from "./plots.js";
import { fetchPacket, listen, oneAtATime, send } from "./server.js";
import { showSliders } from "./sliders.js";
import { Stage } from "./stage.js";
import { openPanel, setUpTabs } from "./tabs.js";
import { followTheme } from "./theme.js";
import { setUpTransport, showTime, showTransport } from "./transport.js";

const PLOT_MILLISECONDS = 50;
const BRIEF_MILLISECONDS = 250;

/** @type {State | null} */
let state = null;
/** @type {Scene | null} */
let scene = null;
/** @type {number[]} */
let blockColours = [];
let time = 0;
let loadingTimer = 0;
let isConnected = false;
let isChoosing = false;
let hasHosts = true;
/** Counts of the frames that the server has announced, and of those that the picture and the plots have caught up with. */
const frames = { announced: 0, drawn: 0, plotted: 0 };

const main = document.getElementsByTagName("main")[0];
const stage = new Stage();
const gestures = new Gestures(stage);
const modes = new Modes(stage, () => state?.canSteer && send({ do: "pause" }));
const openTab = setUpTabs(show);

/** @param {string} phase */
function showPhase(phase) {
  clearTimeout(loadingTimer);
  // A slider loads a model at each move, which would make the page flicker.
  if (phase === "loading" && scene) loadingTimer = setTimeout(() => writePhase(phase), BRIEF_MILLISECONDS);
  else writePhase(phase);
}

/** @param {string} phase */
function writePhase(phase) {
  document.body.dataset.phase = phase;
  const word = phase === "playing" && !state?.canSteer ? "running" : phase;
  setText(byId("phase"), word[0].toUpperCase() + word.slice(1));
}

function show() {
  if (!state || !isConnected) return;
  const lacksHost = !hasHosts && ["loading", "playing", "paused"].includes(state.phase);
  showPhase(state.scene !== null && state.scene !== scene?.id ? "loading" : state.phase);
  if (lacksHost && state.phase !== "paused") showPhase("waiting");
  document.body.classList.toggle("watching", !state.canSteer);
  byId("gallery").hidden = !(isChoosing || state.phase === "empty");
  byId("show-examples").hidden = state.phase === "empty";
  setText(byId("show-examples"), isChoosing ? "Back" : "Examples");
  main.hidden = !scene || !byId("gallery").hidden;
  showMessages(state, lacksHost);
  byId("add-column").inert = false;
  showTransport(state);
  gestures.canSteer = state.canSteer;
  stage.isPlaying = state.phase === "playing";
  stage.setColours(state.plotted, openPanel === "hosts" ? blockColours : null);
  if (!scene) return;
  const size = `${counted(scene.bodies, "body", "bodies")} and ${counted(scene.springs, "spring")}.`;
  document.title = `${scene.title} · bodyspring`;
  setText(byId("title"), scene.title);
  setText(byId("summary"), scene.summary || size);
  byId("summary").title = `${scene.summary} ${size}`.trim();
  showTime(time, scene.stop);
  showSliders(scene, state);
  showPlots(scene, state);
  modes.show(scene, openPanel === "modes");
}

async function loadScene() {
  const { head, numbers } = await fetchPacket("scene");
  /** @type {Scene} */
  const loaded = head;
  const length = loaded.sketch.names.length * loaded.sketch.dimensions;
  const count = numbers.byteLength / (4 * length);
  stage.setScene(
    loaded,
    Array.from({ length: count }, (_, index) => new Float32Array(numbers, 4 * length * index, length)),
  );
  scene = loaded;
}

const refreshPlots = oneAtATime(async () => {
  const { drawn } = frames;
  if (scene && state) await updatePlots(scene, state);
  frames.plotted = drawn;
  await new Promise((resolve) => setTimeout(resolve, PLOT_MILLISECONDS));
});

const refreshFrame = oneAtATime(async () => {
  if (!state || state.scene === null) return;
  const { announced } = frames;
  const { head, numbers } = await fetchPacket("frame");
  if (head === null) return;
  const isNew = head.scene !== scene?.id;
  if (isNew) await loadScene();
  if (scene && head.scene === scene.id) {
    const all = new Float32Array(numbers);
    const bodies = scene.sketch.names.length;
    stage.setFrame({ ...head, u: all.subarray(0, -bodies), blocks: all.subarray(-bodies) });
    time = head.t;
    frames.drawn = announced;
    showTime(time, scene.stop);
  }
  if (isNew) show();
  refreshPlots();
  // The next frame is asked for only once this one is on the screen.
  await new Promise(requestAnimationFrame);
});

/** @param {boolean} choosing */
function setChoosing(choosing) {
  isChoosing = choosing;
  show();
}

/** @param {State} latest */
function onState(latest) {
  const earlier = state;
  state = latest;
  isConnected = true;
  main.inert = false;
  if (!earlier) {
    openTab(latest.canSteer ? "adjust" : "hosts");
    if (latest.canSteer) listExamples(latest.file, () => setChoosing(false)).catch(report);
  }
  if (latest.take !== earlier?.take) stage.rewind();
  show();
  refreshFrame();
}

function onFrame() {
  frames.announced += 1;
  refreshFrame();
}

function onLost() {
  isConnected = false;
  const hasFinished = state !== null && !state.canSteer && state.phase === "finished";
  main.inert = !hasFinished;
  showPhase(hasFinished ? "finished" : "disconnected");
  byId("add-column").inert = true;
  showDisconnected(state, frames.plotted === frames.announced);
}

/** @param {Hosts} hosts */
function onHosts(hosts) {
  const latest = showHosts(hosts);
  const [hadHosts, isKnown] = [hasHosts, !hosts.trouble];
  hasHosts = hosts.hosts.length > 0 || !isKnown;
  if (latest.join() === blockColours.join() && hasHosts === hadHosts) return;
  blockColours = latest;
  show();
}

const help = typed("help", HTMLDialogElement);
byId("show-help").addEventListener("click", () => help.showModal());
byId("show-examples").addEventListener("click", () => setChoosing(!isChoosing));
document.addEventListener("keydown", ({ key, target }) => {
  if (key === "?" && !(target instanceof HTMLInputElement)) help.showModal();
  if (key === "Escape") setChoosing(false);
});
setUpTransport(() => modes.leave());
setUpPlots(() => {
  const words = scene?.title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["run"];
  return [...words.slice(0, 8), ...(state?.isTouched ? ["touched"] : [])].join("-");
});
followTheme(() => {
  stage.repaint();
  drawPlots();
});
listen({ state: onState, hosts: onHosts, frame: onFrame, lost: onLost });

// Errors and notes, each with its place, its cause and its cure.

import { byId, element, fill, setText } from "./dom.js";
import { Refusal } from "./server.js";

const TOAST_MILLISECONDS = 8000;

/** @param {string} text */
function sentence(text) {
  return text.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
}

/** @param {Message} message */
export function messageElement({ place, excerpt, cause, cure, isWarning }) {
  return element(
    "div",
    { className: isWarning ? "message warning" : "message" },
    element("p", { className: "cause" }, place && element("strong", {}, `${place}: `), place ? cause : sentence(cause)),
    excerpt && element("pre", {}, excerpt),
    cure ? element("p", { className: "cure" }, cure) : null,
  );
}

/**
 * @param {string} id
 * @param {string} heading
 * @param {Message | null} message
 */
function showAlert(id, heading, message) {
  byId(id).hidden = message === null;
  fill(byId(id), [heading, message], () => [element("strong", {}, heading), message && messageElement(message)]);
}

let toastTimer = 0;

/** @param {Message} message */
function toast(message) {
  byId("toast").replaceChildren(messageElement(message));
  byId("toast").hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), TOAST_MILLISECONDS);
}

/**
 * @param {string} cause
 * @param {string} cure
 * @returns {Message}
 */
function plain(cause, cure) {
  return { place: null, excerpt: null, cause, cure, isWarning: false };
}

/** @param {unknown} error */
export function explanation(error) {
  return error instanceof Refusal ? error.details : plain(String(error), "");
}

/** @param {unknown} error */
export function report(error) {
  toast(explanation(error));
}

/** The number of the last refusal that was seen; those from before the page was opened are not shown. */
let lastRefusal = NaN;

/**
 * @param {State} state
 * @param {boolean} lacksHost
 */
export function showMessages({ scene, mistake, isSliderAtFault, failure, refusal, notes }, lacksHost) {
  byId("disconnected").hidden = true;
  const outcome = scene === null ? "It opens when you save it mended." : "The last good one stays.";
  showAlert(
    "mistake",
    `${isSliderAtFault ? "That value cannot be used." : "The model has a mistake."} ${outcome}`,
    mistake,
  );
  const waiting = plain("nothing can be computed until one joins", "the Hosts tab has the command for that");
  showAlert("no-host", "There is no host.", lacksHost ? waiting : null);
  showAlert("failure", "The run failed.", failure);
  if (refusal && refusal[0] > lastRefusal) toast(refusal[1]);
  lastRefusal = refusal?.[0] ?? 0;
  setText(byId("note-count"), notes.length ? String(notes.length) : "");
  const none = element("p", { className: "hint" }, "There is nothing to note about this model.");
  fill(byId("notes"), notes, () => (notes.length ? notes.map(messageElement) : [none]));
}

/**
 * @param {State | null} state the last that was heard
 * @param {boolean} isUpToDate whether the picture and the plots show the last frame that was announced
 */
export function showDisconnected(state, isUpToDate) {
  const hasEnded = state !== null && !state.canSteer && state.phase === "finished";
  const ending = isUpToDate
    ? plain("its command has ended, and this is its last state", "")
    : plain("its command ended before this page had the last values", "they are in the command's own output");
  const message = hasEnded
    ? ending
    : plain("bs-client has ended, or does not answer", "start it again, and open the new address that it prints");
  showAlert("disconnected", hasEnded ? "The run has finished." : "Disconnected.", message);
  byId("no-host").hidden = true;
  byId("disconnected").classList.toggle("calm", hasEnded);
}

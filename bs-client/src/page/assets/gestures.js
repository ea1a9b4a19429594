// What the pointer and the keys do on the picture: choose, plot, pull, turn and zoom.

import { byId } from "./dom.js";
import { send } from "./server.js";

/** @import { Stage, Thing } from "./stage.js" */

/** A press that moves by fewer pixels than this is a click. */
const LEAST_DRAG = 4;
const PIXELS_A_KEY = 12;
/** The server lets go of a body that it has not heard of for a few seconds, in case this page has gone. */
const REMINDER_MILLISECONDS = 1000;

/** @type {Record<string, Point | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Record<string, [Thing["kind"], number] | undefined>} */
const CHOOSERS = { "[": ["body", -1], "]": ["body", 1], "{": ["link", -1], "}": ["link", 1] };
/** @type {Record<string, number | undefined>} */
const ZOOMS = { "+": 1.25, "=": 1.25, "-": 0.8 };

export class Gestures {
  canSteer = false;
  /** @type {{thing: Thing | null, last: Point, isDrag: boolean, shifts: boolean} | null} */
  #press = null;
  #reminder = 0;

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
    const { canvas } = stage;
    canvas.addEventListener("pointerdown", (event) => this.#onPress(event));
    canvas.addEventListener("pointermove", (event) => this.#onMove(event));
    canvas.addEventListener("pointerup", () => this.#onLift());
    canvas.addEventListener("lostpointercapture", () => this.#letGo());
    canvas.addEventListener("pointerleave", () => this.#press || this.#choose(null));
    canvas.addEventListener("contextmenu", (event) => stage.camera && event.preventDefault());
    canvas.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    canvas.addEventListener("keydown", (event) => this.#onKey(event) && event.preventDefault());
    canvas.addEventListener("keyup", ({ key }) => key === "Shift" && !this.#press && this.#letGo());
    canvas.addEventListener("blur", () => {
      this.#letGo();
      this.#choose(null);
    });
    byId("fit").addEventListener("click", () => {
      stage.camera?.reset();
      stage.repaint();
    });
  }

  /** @param {Thing | null} thing */
  #choose(thing) {
    const { stage } = this;
    stage.canvas.style.cursor = this.#canPull(thing) ? "grab" : thing ? "pointer" : stage.camera ? "move" : "";
    if (thing?.kind === stage.chosen?.kind && thing?.index === stage.chosen?.index) return;
    stage.chosen = thing;
    stage.repaint();
  }

  /** @param {Thing | null} thing */
  #canPull(thing) {
    const support = thing?.kind === "body" && this.stage.sketch?.supports[thing.index];
    return this.canSteer && !this.stage.isSwinging && (support === "free" || support === "roller");
  }

  /** @param {PointerEvent} event */
  #onPress(event) {
    if (!event.isPrimary) return;
    /** @type {Point} */
    const last = [event.offsetX, event.offsetY];
    const shifts = event.shiftKey || event.button !== 0;
    this.#press = { thing: shifts ? null : this.stage.thingAt(last), last, isDrag: false, shifts };
    this.#choose(this.#press.thing);
    this.stage.canvas.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #onMove({ offsetX, offsetY, isPrimary }) {
    const press = this.#press;
    if (!isPrimary) return;
    if (!press) return this.#choose(this.stage.thingAt([offsetX, offsetY]));
    const [across, down] = [offsetX - press.last[0], offsetY - press.last[1]];
    press.isDrag ||= Math.hypot(across, down) >= LEAST_DRAG;
    if (!press.isDrag) return;
    press.last = [offsetX, offsetY];
    if (press.thing && this.#canPull(press.thing)) this.#pull(press.thing.index, across, down);
    else this.stage.camera?.drag(across, down, press.shifts);
    this.stage.repaint();
  }

  #onLift() {
    if (this.#press?.thing && !this.#press.isDrag) this.#plot(this.#press.thing);
    this.#letGo();
  }

  /** @param {WheelEvent} event */
  #onWheel(event) {
    const { camera, canvas } = this.stage;
    if (!camera) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    camera.zoomBy(Math.exp(-pixels / 500), [
      event.offsetX - canvas.clientWidth / 2,
      event.offsetY - canvas.clientHeight / 2,
    ]);
    this.stage.repaint();
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {boolean} whether the key means anything here
   */
  #onKey({ key, shiftKey, metaKey, ctrlKey, altKey }) {
    const { chosen, camera } = this.stage;
    const [arrow, chooser, zoom] = [ARROWS[key], CHOOSERS[key], ZOOMS[key]];
    // Some keyboards need AltGr, which is Ctrl with Alt, for their brackets.
    if (chooser && !metaKey) this.#chooseNext(...chooser);
    else if (metaKey || ctrlKey || altKey) return false;
    else if (key === "Enter" && chosen) this.#plot(chosen);
    else if (arrow && shiftKey && chosen && this.#canPull(chosen)) {
      this.#pull(chosen.index, PIXELS_A_KEY * arrow[0], PIXELS_A_KEY * arrow[1]);
    } else if (arrow && camera) camera.drag(PIXELS_A_KEY * arrow[0], PIXELS_A_KEY * arrow[1], shiftKey);
    else if (zoom && camera) camera.zoomBy(zoom, [0, 0]);
    else if (key === "0" && camera) camera.reset();
    else return false;
    this.stage.repaint();
    return true;
  }

  /**
   * @param {Thing["kind"]} kind
   * @param {number} way
   */
  #chooseNext(kind, way) {
    const { sketch, chosen, hand } = this.stage;
    const count = (kind === "body" ? sketch?.names : sketch?.links)?.length;
    if (!count || hand) return;
    const from = chosen?.kind === kind ? chosen.index : way > 0 ? -1 : 0;
    this.#choose({ kind, index: (from + way + count) % count });
  }

  /** @param {Thing} thing */
  #plot({ kind, index }) {
    send({ do: `toggle-${kind}`, index });
  }

  /**
   * @param {number} body
   * @param {number} across
   * @param {number} down
   */
  #pull(body, across, down) {
    const { stage } = this;
    if (!stage.painted) return;
    stage.hand = { body, to: stage.painted.shifted(stage.hand?.to ?? stage.displacementOf(body), across, down) };
    stage.canvas.style.cursor = "grabbing";
    const remind = () => stage.hand && send({ do: "pull", ...stage.hand });
    remind();
    this.#reminder ||= setInterval(remind, REMINDER_MILLISECONDS);
  }

  #letGo() {
    this.#press = null;
    clearInterval(this.#reminder);
    this.#reminder = 0;
    if (!this.stage.hand) return;
    this.stage.hand = null;
    this.stage.canvas.style.cursor = "grab";
    send({ do: "release" });
  }
}

// The list of modes, and the one that swings in place of the run.

import { byId, element, setText } from "./dom.js";
import { explanation, messageElement } from "./messages.js";
import { clamp, short } from "./numbers.js";
import { Refusal, fetchPacket } from "./server.js";

/** @import { Stage } from "./stage.js" */

/** The slowest mode swings once in the first of these, and none faster than in the second. */
const [SLOWEST_SECONDS, FASTEST_SECONDS] = [2.4, 0.7];

/** @param {Mode} mode */
function inWords({ period, omega }) {
  return period === null ? (omega < 0 ? "unstable" : "no stiffness") : `period ${short(period)}`;
}

export class Modes {
  /** The scene whose modes are listed or are being found. */
  #listed = NaN;
  #opening = NaN;
  /** @type {number | null} */
  #chosen = null;

  /**
   * @param {Stage} stage
   * @param {() => void} onChoice
   */
  constructor(stage, onChoice) {
    this.stage = stage;
    this.onChoice = onChoice;
    byId("leave-mode").addEventListener("click", () => this.leave());
    document.addEventListener("keydown", ({ key }) => key === "Escape" && this.leave());
  }

  /**
   * Finding modes may take long, so it waits until they are wanted. A mode that swings follows the parameters.
   * @param {Scene} scene
   * @param {boolean} isOpen
   */
  async show(scene, isOpen) {
    if (scene.opening !== this.#opening) this.leave();
    this.#opening = scene.opening;
    if (this.#listed === scene.id || !(isOpen || this.#chosen !== null)) return;
    this.#listed = scene.id;
    byId("modes").replaceChildren(element("p", { className: "hint" }, "Finding the modes…"));
    try {
      const { head, numbers } = await fetchPacket("modes");
      if (this.#listed === scene.id && head.scene === scene.id) this.#list(scene, head, new Float32Array(numbers));
    } catch (error) {
      if (this.#listed !== scene.id) return;
      if (!(error instanceof Refusal)) this.#listed = NaN;
      this.leave();
      byId("modes").replaceChildren(messageElement(explanation(error)));
    }
  }

  /**
   * @param {Scene} scene
   * @param {{modes: Mode[], notes: Message[]}} found
   * @param {Float32Array} numbers the equilibrium, and then each shape
   */
  #list(scene, { modes, notes }, numbers) {
    const length = scene.sketch.names.length * scene.sketch.dimensions;
    const longest = Math.max(...modes.map(({ period }) => period ?? 0));
    /** @param {number} index */
    const swing = (index) => {
      const { period, omega, dampingRatio } = modes[index];
      const seconds = clamp(period ? (SLOWEST_SECONDS * period) / longest : Infinity, FASTEST_SECONDS, SLOWEST_SECONDS);
      const shape = numbers.subarray((index + 1) * length, (index + 2) * length);
      this.stage.swing({ about: numbers.subarray(0, length), shape, seconds });
      const facts = [
        inWords(modes[index]),
        period && `frequency ${short(omega / (2 * Math.PI))}`,
        dampingRatio && `damping ${short(100 * dampingRatio, 2)}%`,
      ];
      setText(byId("swinging-text"), `Mode ${index + 1}: ${facts.filter(Boolean).join(", ")}`);
      this.#mark(index);
    };
    const buttons = modes.map((mode, index) => {
      const onclick = () => {
        if (this.#chosen === index) return this.leave();
        this.onChoice();
        swing(index);
      };
      const words = [element("strong", {}, `Mode ${index + 1}`), element("span", {}, inWords(mode))];
      return element("button", { onclick, ariaPressed: "false" }, ...words);
    });
    byId("modes").replaceChildren(element("div", { id: "mode-list" }, ...buttons), ...notes.map(messageElement));
    if (this.#chosen !== null && this.#chosen < modes.length) swing(this.#chosen);
    else this.leave();
  }

  leave() {
    if (this.#chosen === null) return;
    this.#mark(null);
    this.stage.swing(null);
  }

  /** @param {number | null} chosen */
  #mark(chosen) {
    this.#chosen = chosen;
    byId("swinging").hidden = chosen === null;
    byId("modes")
      .querySelectorAll("button")
      .forEach((button, index) => (button.ariaPressed = String(index === chosen)));
  }
}

// A slider and a box for each parameter and input.

import { byId, element, fill } from "./dom.js";
import { roundBelow } from "./numbers.js";
import { send } from "./server.js";

/**
 * From zero to about three times the value that the model gives.
 * @param {number} usual
 * @param {boolean} isWhole
 * @returns {Place} the least, the greatest and the step
 */
function rangeAround(usual, isWhole) {
  if (usual === 0) return isWhole ? [0, 10, 1] : [-1, 1, 0.01];
  const fine = roundBelow(Math.abs(usual) / 25);
  const step = isWhole ? Math.max(1, fine) : fine;
  const far = Number((step * Math.ceil(Math.max((3 * Math.abs(usual)) / step, 10))).toPrecision(12));
  return usual < 0 ? [-far, 0, step] : [isWhole ? step : 0, far, step];
}

class Slider {
  /**
   * @param {"parameter" | "input"} kind
   * @param {string} name
   * @param {number} usual
   * @param {boolean} isWhole
   */
  constructor(kind, name, usual, isWhole) {
    const [min, max, step] = rangeAround(usual, isWhole).map(String);
    this.usual = usual;
    this.range = element("input", { type: "range", min, max, step, ariaLabel: name });
    this.box = element("input", { type: "number", step: "any", required: true, ariaLabel: `Exact value of ${name}` });
    this.row = element("div", { className: "slider" }, element("span", { title: name }, name), this.range, this.box);
    /** While it is in use, the server's answers lag behind it. */
    this.isInUse = false;
    this.value = usual;
    /** @param {number} value */
    const choose = (value) => {
      this.display(value);
      send({ do: kind, name, value });
    };
    this.range.addEventListener("input", () => choose(this.range.valueAsNumber));
    this.box.addEventListener("change", () => {
      if (Number.isFinite(this.box.valueAsNumber)) choose(this.box.valueAsNumber);
      else this.display(this.value);
    });
    for (const [control, begin, ends] of /** @type {const} */ ([
      [this.range, "pointerdown", ["pointerup", "pointercancel"]],
      [this.range, "keydown", ["keyup", "blur"]],
      [this.box, "input", ["change", "blur"]],
    ])) {
      control.addEventListener(begin, () => (this.isInUse = true));
      for (const end of ends) control.addEventListener(end, () => (this.isInUse = false));
    }
  }

  /** @param {number} value as the server has it */
  show(value) {
    this.value = value;
    if (this.isInUse) return;
    // A typed value that the server has taken widens the range; one that began even about zero stays so.
    const isEven = this.usual === 0 && Number(this.range.min) < 0;
    const [low, high] = isEven ? [-Math.abs(value), Math.abs(value)] : [value, value];
    if (low < Number(this.range.min)) this.range.min = String(low);
    if (high > Number(this.range.max)) this.range.max = String(high);
    this.display(value);
  }

  /** @param {number} value */
  display(value) {
    this.range.valueAsNumber = value;
    // An expression may give more digits than the box can show.
    this.box.value = String(String(value).length > 14 ? Number(value.toPrecision(5)) : value);
    this.row.classList.toggle("changed", value !== this.usual);
  }
}

/** @type {Map<string, Slider>} */
let parameters = new Map();
/** @type {Slider[]} */
let inputs = [];
const reset = element("button", { onclick: () => send({ do: "reset" }) }, "Reset");

/**
 * @param {string} name
 * @param {string} text
 */
function fixedRow(name, text) {
  return element("div", { className: "slider" }, element("span", { title: name }, name), element("code", {}, text));
}

/**
 * @param {Scene} scene
 * @param {boolean} canSteer
 */
function build(scene, canSteer) {
  parameters = new Map();
  const rows = scene.parameters.map(({ name, initial, text, isWhole }) => {
    if (initial === null || !canSteer) return fixedRow(name, text);
    const slider = new Slider("parameter", name, initial, isWhole);
    parameters.set(name, slider);
    return slider.row;
  });
  inputs = canSteer ? scene.inputs.map((name) => new Slider("input", name, 0, false)) : [];
  /** @param {...(string | Node)} words */
  const hint = (...words) => element("p", { className: "hint" }, ...words);
  if (rows.length + inputs.length === 0) {
    return [hint("This model has no parameters. Each number under [parameters] in a model file gets a slider here.")];
  }
  return [
    inputs.length ? element("h3", {}, "Inputs, which act at once") : null,
    inputs.length ? element("div", { className: "sliders" }, ...inputs.map((slider) => slider.row)) : null,
    inputs.length && rows.length ? element("h3", {}, "Parameters") : null,
    element("div", { className: "sliders" }, ...rows),
    parameters.size ? hint("A new value starts the run again.", reset) : null,
  ];
}

/**
 * @param {Scene} scene
 * @param {State} state
 */
export function showSliders(scene, state) {
  fill(byId("adjust"), [scene.opening, scene.inputs], () => build(scene, state.canSteer));
  inputs.forEach((slider, index) => slider.show(state.inputs[index] ?? 0));
  if (state.phase === "loading" || state.scene !== scene.id) return;
  for (const { name, value } of scene.parameters) if (value !== null) parameters.get(name)?.show(value);
  reset.hidden = state.mistake === null && scene.parameters.every(({ value, initial }) => value === initial);
}

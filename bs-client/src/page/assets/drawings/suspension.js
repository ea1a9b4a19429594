// A small model that rides on moving supports, as a vehicle does on a road. Its bodies move up and down.

import { Extent, clamp } from "../numbers.js";
import { connector, finishBody, line, scaleBar, text } from "./symbols.js";

const MOST_LEVELS = 4;

/**
 * A spring that stands on one body, and whose top follows a weighted sum of bodies on the next level.
 * @typedef {{link: number, foot: number, top: Point[]}} Strut
 */

/** @implements {Drawing} */
export class Suspension {
  /**
   * Null unless the bodies fall into levels above moved supports, with every spring between two levels.
   * @param {DiagramSketch} sketch
   */
  static of(sketch) {
    const { dimensions, supports, squares, terms } = sketch;
    if (dimensions > 1 || squares.length > supports.length) return null;
    const levels = supports.map((support) => (support === "moved" ? 0 : Infinity));
    for (let level = 0; level < MOST_LEVELS - 1; level += 1) {
      const reached = terms.filter((bodies) => bodies.some(([body]) => levels[body] === level)).flat();
      for (const [body] of reached) levels[body] = Math.min(levels[body], level + 1);
    }
    /** @type {Strut[]} */
    const struts = [];
    for (const [link, bodies] of terms.entries()) {
      if (bodies.length === 0) continue;
      const [[foot, weight], ...top] = bodies.toSorted(([a], [b]) => levels[a] - levels[b]);
      if (top.length === 0 || top.some(([body]) => levels[body] !== levels[foot] + 1)) return null;
      struts.push({ link, foot, top: top.map(([body, own]) => [body, -own / weight]) });
    }
    return levels.every(Number.isFinite) && struts.length > 0 ? new Suspension(sketch, levels, struts) : null;
  }

  /**
   * @param {DiagramSketch} sketch
   * @param {number[]} levels
   * @param {Strut[]} struts
   */
  constructor(sketch, levels, struts) {
    this.sketch = sketch;
    this.levels = levels;
    this.struts = struts;
    this.heights = new Extent();
    this.stretches = new Extent();
    /** Each body's place across the page, from -1 to 1, and the share of that which it has to itself. */
    this.places = levels.map((level, body) => {
      const row = levels.flatMap((other, member) => (other === level ? [member] : []));
      return { across: (2 * row.indexOf(body) + 1) / row.length - 1, room: 1 / row.length };
    });
  }

  /**
   * @param {Strut} strut
   * @param {Displacements} u
   */
  #rise({ top }, u) {
    return top.reduce((sum, [body, weight]) => sum + weight * u[body], 0);
  }

  /** @param {Displacements} u */
  include(u) {
    for (const height of u) this.heights.include(height);
    for (const strut of this.struts) {
      this.heights.include(this.#rise(strut, u));
      this.stretches.include(this.#rise(strut, u) - u[strut.foot]);
    }
  }

  /**
   * @param {Easel} easel
   * @param {Pose} pose
   * @returns {Painted}
   */
  paint(easel, pose) {
    const { sketch, levels, struts, places } = this;
    const { width, height, colours, pen } = easel;
    const highest = Math.max(...levels);
    // A spring that follows several bodies ends on a bar, and those bodies are drawn above the bar.
    const onBar = new Set(struts.flatMap(({ top }) => (top.length > 1 ? top.map(([body]) => body) : [])));
    const pitch = (height - 30) / (highest + (onBar.size ? 1.1 : 0.85));
    const [half, span] = [0.13 * pitch, Math.min(0.46 * width, 2.4 * pitch)];
    const fitting = Math.min((0.42 * pitch) / this.stretches.magnitude, (0.3 * pitch) / this.heights.magnitude);
    const travel = 1 / easel.glide("unit", 1 / (Number.isFinite(fitting) ? fitting : 0.3 * pitch));
    /** @type {(level: number, u: number) => number} */
    const yOf = (level, u) => height - 24 - (level + 0.25) * pitch - travel * u;
    const halfWidth = Math.min(0.45 * pitch, ...places.map(({ room }) => 0.42 * span * room));
    /** @type {Point[]} */
    const centres = places.map(({ across }, body) =>
      onBar.has(body)
        ? [width / 2 + 0.48 * span * across, yOf(levels[body] + 0.32, pose.u[body])]
        : [width / 2 + span * across, yOf(levels[body], pose.u[body])],
    );

    /** @type {[Point, Point][]} */
    const lines = [];
    /** @type {Point[][]} */
    const bars = levels.map(() => []);
    for (const strut of struts) {
      const { link, foot, top } = strut;
      const twins = struts.filter((other) => other.foot === foot && other.top.join() === top.join());
      const aside = halfWidth * ((2 * twins.indexOf(strut) + 1) / twins.length - 1);
      const [x, y] = centres[top[0][0]];
      /** @type {Point} */
      const head =
        top.length > 1 ? [centres[foot][0], yOf(levels[foot] + 1, this.#rise(strut, pose.u))] : [x, y + half];
      if (top.length > 1) bars[levels[foot]].push(head);
      lines[link] = [
        [centres[foot][0] + aside, centres[foot][1] - half],
        [head[0] + aside, head[1]],
      ];
      const style = { rest: pitch - 2 * half, size: clamp(0.11 * pitch, 4, 16), mark: pose.linkMarks.get(link) };
      if (!pose.broken.has(link)) connector(easel, lines[link], sketch.parts[link], style);
    }
    bars.forEach((heads, level) => {
      const bar = heads.length === 1 ? [heads[0], /** @type {Point} */ ([width / 2, heads[0][1]])] : heads;
      if (bar.length === 0) return;
      const [[x0, y0], [x1, y1]] = [bar[0], bar[bar.length - 1]];
      for (const body of [...onBar].filter((member) => levels[member] === level + 1)) {
        const [x, y] = centres[body];
        connector(
          easel,
          [
            [x, y + half],
            [x, y0 + (y1 - y0) * clamp((x - x0) / (x1 - x0) || 0, 0, 1)],
          ],
          null,
          { rest: 0, size: 0, mark: undefined },
        );
      }
      line(easel, bar, colours.ink, 6);
    });
    centres.forEach(([x, y], body) => {
      if (!onBar.has(body))
        line(
          easel,
          [
            [x - halfWidth - 16, yOf(levels[body], 0)],
            [x - halfWidth - 6, yOf(levels[body], 0)],
          ],
          colours.soft,
          1.2,
        );
      pen.beginPath();
      pen.roundRect(x - halfWidth, y - half, 2 * halfWidth, 2 * half, 0.3 * half);
      finishBody(easel, pose, sketch, body);
      text(easel, sketch.names[body], [x, y], {
        size: clamp(0.9 * half, 11, 20),
        colour: colours.ink,
        room: 2 * halfWidth - 8,
      });
    });
    if (pose.hasScale) scaleBar(easel, travel, "displacement");
    return {
      spots: Float32Array.from(centres.flatMap(([x, y]) => [x, y, 0])),
      reach: half + 2,
      halfWidth,
      line: (link) => lines[link] ?? null,
      shifted: ([u], _, dy) => [u - dy / travel],
      caption: "",
    };
  }
}

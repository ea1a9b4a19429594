// Long chains in one dimension: each body is a bead, whose height is its displacement.

import { Extent, clamp, short, ticks } from "../numbers.js";
import { dot, line, text } from "./symbols.js";

const MARGINS = { left: 70, right: 38, top: 34, bottom: 46 };
/** Bodies that are fewer pixels apart than this are only a line. */
const LEAST_PITCH = 3;

/** @implements {Drawing} */
export class Profile {
  /** @param {ProfileSketch} sketch */
  constructor(sketch) {
    this.sketch = sketch;
    this.heights = new Extent();
    this.heights.include(0);
    this.places = new Extent();
    for (const place of sketch.places) this.places.include(place);
  }

  /** @param {Displacements} u */
  include(u) {
    for (const value of u) this.heights.include(value);
  }

  /**
   * @param {Easel} easel
   * @param {Pose} pose
   * @returns {Painted}
   */
  paint(easel, pose) {
    const { sketch, places, heights } = this;
    const { colours } = easel;
    const [left, right] = [MARGINS.left, easel.width - MARGINS.right];
    const [top, bottom] = [MARGINS.top, easel.height - MARGINS.bottom];
    const range = easel.glide("range", 1.2 * heights.length || 2);
    const middle = easel.glide("middle", heights.middle, range);
    const [perUnit, perPlace] = [(bottom - top) / range, (right - left) / (places.length + 1)];
    const xOf = (/** @type {number} */ place) => left + (place - places.low + 0.5) * perPlace;
    const yOf = (/** @type {number} */ value) => (top + bottom) / 2 - (value - middle) * perUnit;

    for (const value of pose.hasScale ? ticks(middle - range / 2, middle + range / 2, 44 / perUnit) : [0]) {
      line(
        easel,
        [
          [left, yOf(value)],
          [right, yOf(value)],
        ],
        value === 0 ? colours.soft : colours.faint,
        1,
      );
      text(easel, short(value, 7), [left - 8, yOf(value)], { align: "right" });
    }
    for (const place of ticks(places.low, places.high, Math.max(1, 70 / perPlace)).filter(Number.isInteger)) {
      text(easel, place.toLocaleString("en"), [xOf(place), bottom + 14], {});
    }
    text(easel, sketch.label, [(left + right) / 2, bottom + 34], {});
    if (pose.hasScale) text(easel, "displacement", [14, 16], { align: "left" });

    /** @type {Point[]} */
    const points = sketch.places.map((place, body) => [xOf(place), yOf(pose.u[body])]);
    const pitch = (right - left) / Math.max(...sketch.strands.map(({ bodies }) => bodies.length), places.length);
    const radius = clamp(0.36 * pitch, 2.6, 9);
    sketch.strands.forEach(({ name, bodies }, strand) => {
      const colour = [colours.rim, colours.series[4], colours.series[5], colours.series[6], colours.series[8]][
        strand % 5
      ];
      // Later chains have smaller beads, which leave the first in sight.
      this.#paintStrand(easel, pose, bodies, points, colour, pitch < LEAST_PITCH ? 0 : radius * (strand ? 0.55 : 1));
      if (!name) return;
      const at = right - 90 * (sketch.strands.length - 1 - strand);
      text(easel, `● ${name}`, [at, 16], { colour, align: "right", room: 84 });
    });
    for (const [link, colour] of pose.linkMarks)
      line(
        easel,
        sketch.links[link].map((end) => points[end]),
        colour,
        4,
      );
    for (const [body, colour] of pose.bodyMarks) {
      dot(easel, points[body], radius + 4, colour);
      dot(easel, points[body], 0.45 * radius + 0.5, colours.paper);
    }
    return {
      spots: Float32Array.from(points.flatMap(([x, y]) => [x, y, 0])),
      reach: pitch < 12 ? 12 : radius + 1,
      line: (link) => [points[sketch.links[link][0]], points[sketch.links[link][1]]],
      shifted: ([u], _, dy) => [u - dy / perUnit],
      caption: "",
    };
  }

  /**
   * @param {Easel} easel
   * @param {Pose} pose
   * @param {number[]} bodies
   * @param {Point[]} points
   * @param {string} colour
   * @param {number} radius of the beads, if there is room for them
   */
  #paintStrand(easel, pose, bodies, points, colour, radius) {
    const { links, supports } = this.sketch;
    const colourOf = pose.tint ?? (() => colour);
    const cuts = new Set([...pose.broken].map((link) => links[link].toSorted((a, b) => a - b).join()));
    let start = 0;
    bodies.forEach((body, rank) => {
      const next = bodies[rank + 1];
      const isCut = cuts.size > 0 && cuts.has([Math.min(body, next), Math.max(body, next)].join());
      if (next !== undefined && !isCut && colourOf(next) === colourOf(body)) return;
      const stretch = bodies.slice(start, rank + (isCut ? 1 : 2));
      line(
        easel,
        stretch.map((member) => points[member]),
        colourOf(body),
        radius ? 1.8 : 1.5,
      );
      start = rank + 1;
    });
    for (const body of radius ? bodies : []) {
      dot(easel, points[body], radius, supports[body] === "free" || pose.tint ? colourOf(body) : easel.colours.ink);
    }
  }
}

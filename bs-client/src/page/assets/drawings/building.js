// A chain that stands on shaking ground, as floors on columns. In two dimensions it is seen obliquely.

import { Extent, clamp } from "../numbers.js";
import { connector, finishBody, line, scaleBar, text, wall } from "./symbols.js";

/** Where a unit along y goes on the page. */
const AWAY = [0.62, -0.36];
/** A last body with less than this share of the mass below it is a tuned mass on the roof. */
const LIGHT = 0.25;

/** @implements {Drawing} */
export class Building {
  /** @param {BuildingSketch} sketch */
  constructor(sketch) {
    const { masses, dimensions } = sketch;
    const count = masses.length;
    this.sketch = sketch;
    this.hasRider = dimensions === 1 && count > 1 && masses[count - 1] < LIGHT * masses[count - 2];
    this.floors = count - Number(this.hasRider);
    this.sway = new Extent();
    this.drift = new Extent();
    this.ride = new Extent();
  }

  /** @param {Displacements} u */
  include(u) {
    const { dimensions } = this.sketch;
    u.forEach((part, index) => {
      this.sway.include(part);
      (index < this.floors * dimensions ? this.drift : this.ride).include(part - (u[index - dimensions] ?? 0));
    });
  }

  /**
   * @param {Easel} easel
   * @param {Pose} pose
   * @returns {Painted}
   */
  paint(easel, pose) {
    const { sketch, floors } = this;
    const { width, height, colours, pen } = easel;
    const isSolid = sketch.dimensions > 1;
    const storey = Math.min((height - 66) / (floors + (this.hasRider || isSolid ? 0.8 : 0.15)), 0.2 * width);
    const half = clamp(1.5 * storey, 40, 0.2 * width);
    const thickness = clamp(0.26 * storey, 2, 26);
    const depth = isSolid ? 0.55 * Math.min(storey, half) : 0;
    const ground = (height + storey * (floors + (this.hasRider ? 0.6 : 0))) / 2 - 8;
    const fitting = Math.min(
      (0.8 * storey) / this.drift.magnitude,
      (isSolid ? storey : width / 2 - half - 60) / this.sway.magnitude,
      (0.5 * half) / this.ride.magnitude,
    );
    const travel = 1 / easel.glide("unit", 1 / (Number.isFinite(fitting) && fitting > 0 ? fitting : storey));

    /** @type {(x: number, y: number, from: Point) => Point} */
    const offset = (x, y, from) => [from[0] + x + AWAY[0] * y, from[1] + AWAY[1] * y];
    /** @type {Point[]} */
    const centres = sketch.names.map((_, body) => {
      const [x, y = 0] = pose.u.subarray(body * sketch.dimensions, (body + 1) * sketch.dimensions);
      const level = body < floors ? (body + 1) * storey : (floors + 0.42) * storey;
      return offset(travel * x, travel * y, [width / 2, ground - level]);
    });
    centres.push([width / 2, ground]);

    line(
      easel,
      [
        [width / 2, ground],
        [width / 2, ground - storey * (floors + 0.2)],
      ],
      colours.faint,
      1.5,
    );
    if (isSolid) {
      const corners = [
        [-1, -1],
        [1, -1],
        [1, 1],
        [-1, 1],
      ];
      pen.beginPath();
      for (const [x, y] of corners) pen.lineTo(...offset(1.5 * half * x, 1.6 * depth * y, [width / 2, ground]));
      pen.fillStyle = colours.faint;
      pen.fill();
    } else wall(easel, [width / 2, ground], [width / 2, 0], Math.min(width / 2 - 20, 2.2 * half));

    /** @type {[Point, Point][]} */
    const lines = [];
    sketch.names.forEach((name, body) => {
      const centre = centres[body];
      const below = centres[body === 0 ? centres.length - 1 : body - 1];
      const links = sketch.links.flatMap((ends, link) => (ends[1] === body ? [link] : []));
      const mark = links.map((link) => pose.linkMarks.get(link)).find(Boolean);
      const isBroken = links.every((link) => pose.broken.has(link));
      pen.beginPath();
      if (body >= floors) {
        const side = 0.22 * storey + 2;
        /** @type {[Point, Point]} */
        const ends = [
          [below[0] - 0.9 * half, centre[1]],
          [centre[0] - 1.3 * side, centre[1]],
        ];
        line(
          easel,
          [
            [ends[0][0], below[1]],
            [ends[0][0], centre[1] - side],
          ],
          colours.ink,
          3,
        );
        if (!isBroken)
          connector(easel, ends, sketch.parts[links[0]], { rest: 0.9 * half - 1.3 * side, size: 0.4 * side, mark });
        for (const link of links) lines[link] = ends;
        pen.beginPath();
        pen.roundRect(centre[0] - 1.3 * side, centre[1] - side, 2.6 * side, 2 * side, 4);
      } else {
        for (const y of isSolid ? [0.85 * depth, -0.85 * depth] : [0]) {
          for (const x of isBroken ? [] : [-0.86 * half, 0.86 * half]) {
            const foot = offset(x, y, [below[0], below[1] - (body === 0 ? 0 : thickness / 2)]);
            this.#paintColumn(
              easel,
              foot,
              offset(x, y, [centre[0], centre[1] + thickness / 2]),
              mark ?? colours.ink,
              thickness,
            );
          }
        }
        // Springs side by side take a column each.
        links.forEach((link, rank) => {
          const [x, y] = [(rank % 2 ? -0.86 : 0.86) * half, -0.85 * depth];
          lines[link] = [offset(x, y, below), offset(x, y, centre)];
        });
        this.#traceSlab(pen, centre, half, depth, thickness);
      }
      finishBody(easel, pose, sketch, body);
      if (storey < 13 && body % 5 !== 4) return;
      const right = body < floors ? half + AWAY[0] * depth : 0.3 * storey + 4;
      text(easel, name, [centre[0] + right + 9, centre[1] + AWAY[1] * depth], {
        size: clamp(0.26 * storey, 11, 18),
        colour: colours.ink,
        align: "left",
        room: 120,
      });
    });
    if (pose.hasScale) scaleBar(easel, travel, "displacement");
    return {
      spots: Float32Array.from(centres.flatMap(([x, y]) => [x, y, 0])),
      reach: thickness / 2 + 4 - AWAY[1] * depth,
      halfWidth: half,
      line: (link) => lines[link] ?? null,
      shifted: (u, dx, dy) => {
        const away = isSolid ? dy / AWAY[1] : 0;
        return u.map((part, axis) => part + [dx - AWAY[0] * away, away][axis] / travel);
      },
      caption: pose.hasScale ? "The floors are seen from the shaking ground." : "",
    };
  }

  /**
   * A column that is clamped at both ends bends as a cubic.
   * @param {Easel} easel
   * @param {Point} foot
   * @param {Point} head
   * @param {string} colour
   * @param {number} thickness of a floor
   */
  #paintColumn({ pen }, [x0, y0], [x1, y1], colour, thickness) {
    pen.beginPath();
    pen.moveTo(x0, y0);
    pen.bezierCurveTo(x0, y0 + (y1 - y0) / 3, x1, y1 - (y1 - y0) / 3, x1, y1);
    pen.strokeStyle = colour;
    pen.lineWidth = clamp(0.22 * thickness, 1.2, 4);
    pen.stroke();
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Point} centre
   * @param {number} half
   * @param {number} depth
   * @param {number} thickness
   */
  #traceSlab(pen, [x, y], half, depth, thickness) {
    const [dx, dy] = AWAY.map((part) => part * depth);
    const [left, right, top, bottom] = [x - half, x + half, y - thickness / 2, y + thickness / 2];
    pen.beginPath();
    pen.roundRect(left - dx, top - dy, 2 * half, thickness, depth ? 0 : 3);
    if (!depth) return;
    for (const face of [
      [
        [left - dx, top - dy],
        [left + dx, top + dy],
        [right + dx, top + dy],
        [right - dx, top - dy],
      ],
      [
        [right - dx, top - dy],
        [right + dx, top + dy],
        [right + dx, bottom + dy],
        [right - dx, bottom - dy],
      ],
    ]) {
      face.forEach(([across, down], corner) => (corner ? pen.lineTo(across, down) : pen.moveTo(across, down)));
      pen.closePath();
    }
  }
}

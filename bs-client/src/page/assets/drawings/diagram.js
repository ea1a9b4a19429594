// A small model without geometry, as boxes, coils, dashpots and walls. Its bodies slide sideways.

import { Extent, clamp, roundBelow } from "../numbers.js";
import { along, connector, finishBody, line, scaleBar, text, wall } from "./symbols.js";

/** A motion that is this many times the rest would leave them too small to see. */
const DWARFING = 4;

/** @implements {Drawing} */
export class Diagram {
  /** @param {DiagramSketch} sketch */
  constructor(sketch) {
    this.sketch = sketch;
    this.bodies = sketch.names.map((_, body) => body);
    this.own = this.bodies.map(() => new Extent());
    this.aboutMean = this.bodies.map(() => new Extent());
    this.mean = new Extent();
    this.shift = 0;
    this.sideways = new Extent();
    /** How much each link has grown on the page. */
    this.growth = sketch.links.map(() => new Extent());
    this.isAdrift = sketch.squares.length === this.bodies.length && sketch.supports.every((it) => it === "free");
  }

  /** @param {Displacements} u */
  #meanOf(u) {
    return this.bodies.reduce((sum, body) => sum + u[body * this.sketch.dimensions], 0) / this.bodies.length;
  }

  /** @param {Displacements} u */
  include(u) {
    const { dimensions, links, squares } = this.sketch;
    const mean = this.#meanOf(u);
    this.mean.include(mean);
    for (const body of this.bodies) {
      this.own[body].include(u[body * dimensions]);
      this.aboutMean[body].include(u[body * dimensions] - mean);
      if (dimensions > 1) this.sideways.include(u[body * dimensions + 1]);
    }
    links.forEach(([from, to], link) => {
      const way = Math.sign(squares[to][0] - squares[from][0]) || 1;
      this.growth[link].include(way * ((u[to * dimensions] ?? 0) - (u[from * dimensions] ?? 0)));
    });
  }

  /** A moved body that runs far away from the others is drawn in its place, as a belt. */
  #belts() {
    const { supports } = this.sketch;
    const others = Math.max(...this.bodies.map((body) => (supports[body] === "moved" ? 0 : this.own[body].magnitude)));
    const isOneWay = (/** @type {Extent} */ { low, high }) => low >= 0 || high <= 0;
    return this.own.map(
      (own, body) => supports[body] === "moved" && isOneWay(own) && own.magnitude > DWARFING * others && others > 0,
    );
  }

  /** @param {Easel} easel */
  #spacing({ width, height }) {
    const { squares, lanes } = this.sketch;
    const [columns, rows] = [0, 1].map((axis) => Math.max(...squares.map((square) => square[axis])));
    const mostLanes = Math.max(0, ...lanes);
    const slack = this.isAdrift ? 2.4 : 1.2;
    const across = Math.min(width / (columns + slack), 0.3 * width);
    const down = Math.min((height - 40) / (rows + 1 + 0.7 * mostLanes), across);
    const side = Math.min(0.44 * across, 0.62 * down, 130);
    const lane = 0.55 * side + 0.3 * down;
    const [left, top] = [(width - columns * across) / 2, (height - 16 - rows * down + mostLanes * lane) / 2];
    /** @type {Point[]} */
    const rest = squares.map(([column, row]) => [left + column * across, top + row * down]);
    return { across, down, side, lane, rest, floor: top + rows * down + 0.5 * side + 14 };
  }

  /**
   * @param {Easel} easel
   * @param {Pose} pose
   * @returns {Painted}
   */
  paint(easel, pose) {
    const { sketch, bodies } = this;
    const { dimensions, links, masses } = sketch;
    const { across, down, side, lane, rest, floor } = this.#spacing(easel);
    const belts = this.#belts();
    const spread = Math.max(...this.aboutMean.map((extent) => extent.magnitude));
    const follows = this.isAdrift && spread > 0 && this.mean.magnitude > DWARFING * spread;

    // The pixels of a unit of displacement, with no two boxes meeting and none leaving the picture.
    const limits = [(0.4 * down) / this.sideways.magnitude];
    links.forEach((ends, link) => {
      const gap = ends.some((end) => end >= bodies.length) ? across - side / 2 : across - side;
      if (!ends.some((end) => belts[end])) limits.push((0.72 * gap) / Math.max(0, -this.growth[link].low));
    });
    for (const body of bodies.filter((body) => !belts[body])) {
      const { low, high, magnitude } = (follows ? this.aboutMean : this.own)[body];
      const [before, after] = [rest[body][0], easel.width - rest[body][0]].map((room) =>
        Math.max(4, room - side / 2 - 10),
      );
      limits.push(before / Math.max(0, -low), after / Math.max(0, high));
      if (!this.isAdrift) limits.push((0.6 * across) / magnitude);
    }
    const fitting = Math.min(...limits);
    const travel = 1 / easel.glide("unit", 1 / (Number.isFinite(fitting) ? fitting : 0.4 * across));

    if (!pose.isPulled) this.shift = follows ? this.#meanOf(pose.u) : 0;
    const { shift } = this;
    /** @type {Point[]} */
    const centres = rest.map(([x, y], node) => {
      if (node >= bodies.length || belts[node]) return [x, y];
      const up = dimensions > 1 ? pose.u[node * dimensions + 1] : 0;
      return [x + travel * (pose.u[node * dimensions] - shift), y - travel * up];
    });
    const heaviest = Math.max(...masses);
    const halves = rest.map((_, node) => {
      if (node >= bodies.length) return 0;
      return (side / 2) * (masses[node] > 0 ? clamp((masses[node] / heaviest) ** (1 / 6), 0.72, 1) : 0.72);
    });

    if (follows) this.#paintTrack(easel, floor, shift, travel);
    else {
      for (const body of bodies.filter((body) => !belts[body])) {
        const [x, y] = [rest[body][0], rest[body][1] + side / 2 + 7];
        line(
          easel,
          [
            [x - 4, y + 6],
            [x, y],
            [x + 4, y + 6],
          ],
          easel.colours.soft,
          1.2,
        );
      }
    }
    const lines = links.map((ends, link) => {
      const stretch = this.#route(ends, sketch.lanes[link] * lane, centres, halves);
      const atRest = this.#route(ends, sketch.lanes[link] * lane, rest, halves);
      ends.forEach((end, which) => {
        if (sketch.lanes[link]) line(easel, [centres[end], stretch[which]], easel.colours.ink, 1.4);
        if (end >= bodies.length) wall(easel, rest[end], rest[ends[1 - which]], 0.62 * side);
      });
      const style = {
        rest: Math.hypot(atRest[1][0] - atRest[0][0], atRest[1][1] - atRest[0][1]),
        size: Math.max(4, 0.15 * side),
        mark: pose.linkMarks.get(link),
      };
      if (!pose.broken.has(link)) connector(easel, stretch, sketch.parts[link], style);
      return stretch;
    });
    for (const body of bodies) {
      const belt = belts[body] ? travel * pose.u[body * dimensions] : null;
      this.#paintBody(easel, pose, body, centres[body], halves[body], belt);
    }
    if (pose.hasScale) scaleBar(easel, travel, "displacement");
    return {
      spots: Float32Array.from(centres.flatMap(([x, y]) => [x, y, 0])),
      reach: 0.55 * side,
      linkReach: 0.32 * side,
      line: (link) => (sketch.parts[link] ? lines[link] : null),
      shifted: (u, dx, dy) => u.map((part, axis) => part + [dx, -dy, 0][axis] / travel),
      caption: follows ? "The view travels with the bodies." : "",
    };
  }

  /**
   * The stretch of a link that is left for its sign: between the boxes, or in a lane above them.
   * @param {Point} ends
   * @param {number} aside
   * @param {Point[]} centres
   * @param {number[]} halves
   * @returns {[Point, Point]}
   */
  #route(ends, aside, centres, halves) {
    const [from, to] = ends.map((end) => centres[end]);
    const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
    const [length, at] = [Math.hypot(dx, dy), along(from, to)];
    const [first, second] = ends.map((end) => this.sketch.squares[end]);
    const above = first[0] < second[0] || (first[0] === second[0] && first[1] < second[1]) ? -aside : aside;
    if (aside) return [at(0, above), at(length, above)];
    const [start, end] = ends.map(
      (end) => length * Math.min(0.5, halves[end] / Math.max(Math.abs(dx), Math.abs(dy), 1)),
    );
    return [at(start, 0), at(length - end, 0)];
  }

  /**
   * Sleepers that pass, when the view travels.
   * @param {Easel} easel
   * @param {number} y
   * @param {number} shift
   * @param {number} travel
   */
  #paintTrack(easel, y, shift, travel) {
    const apart = travel * roundBelow((0.9 * easel.width) / travel);
    line(
      easel,
      [
        [0, y],
        [easel.width, y],
      ],
      easel.colours.soft,
      1.5,
    );
    for (let x = -((shift * travel) % apart) - apart; x < easel.width; x += apart) {
      line(
        easel,
        [
          [x, y],
          [x, y + 12],
        ],
        easel.colours.soft,
        3,
      );
    }
  }

  /**
   * @param {Easel} easel
   * @param {Pose} pose
   * @param {number} body
   * @param {Point} centre
   * @param {number} half
   * @param {number | null} belt how far it has run, in pixels, if it is drawn as one
   */
  #paintBody(easel, pose, body, [x, y], half, belt) {
    const { pen, colours } = easel;
    pen.beginPath();
    pen.roundRect(x - half, y - half, 2 * half, 2 * half, 0.2 * half);
    finishBody(easel, pose, this.sketch, body);
    if (belt !== null) {
      pen.setLineDash([7, 9]);
      pen.lineDashOffset = -belt;
      for (const edge of [-0.7, 0.7])
        line(
          easel,
          [
            [x - 0.8 * half, y + edge * half],
            [x + 0.8 * half, y + edge * half],
          ],
          colours.soft,
          3,
        );
      pen.setLineDash([]);
    }
    const name = this.sketch.names[body];
    const size = clamp(0.5 * half, 11, 20);
    // A name that is too long for its box goes under it.
    const fits = 5 * name.length < 2 * half - 4;
    text(easel, name, [x, fits ? y : y + half + 30], {
      size,
      colour: colours.ink,
      room: fits ? 2 * half - 4 : 5 * half,
    });
    const [ways, level] = [this.sketch.pushes[body], y - half - 12];
    for (const way of ways) {
      const tip = x + 16 * way;
      line(
        easel,
        [
          [x - 10 * way, level],
          [tip, level],
          [tip - 6 * way, level - 4],
          [tip, level],
          [tip - 6 * way, level + 4],
        ],
        colours.hot,
        2,
      );
    }
    if (ways.length) text(easel, "F", [x - (ways.length > 1 ? 25 : 19 * ways[0]), level], { colour: colours.hot });
  }
}

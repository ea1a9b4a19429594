// A model that has places, in two or three dimensions, or a membrane. This finds where everything is on the screen.

import { Extent, clamp, roundBelow, short } from "../numbers.js";
import { dotProduct, vector } from "./camera.js";
import { paintSolid } from "./solid.js";
import { scaleBar } from "./symbols.js";
import { paintAxes, paintMarks, paintWireframe } from "./wireframe.js";

/** @import { Camera } from "./camera.js" */
/** @import { Surface } from "./surface.js" */

/**
 * A net as it is seen in one painting.
 * @typedef {object} Sight
 * @property {NetSketch} sketch
 * @property {Pose} pose
 * @property {Float32Array} spots of the bodies and then the images: across, down and near, in pixels
 * @property {(place: Place) => Place} spotOf
 * @property {Place[]} basis
 * @property {Place} centre of the view
 * @property {number} size of the view, in the model's units
 * @property {number} pixels of a unit of length
 * @property {boolean} isSolid
 * @property {number} largest displacement that there is room for
 */

/** Displacements that are less than this share of a net's size are magnified to about the second. */
const [INVISIBLE, VISIBLE] = [0.01, 0.1];
/** The height of a membrane's largest displacement, as a share of its size. */
const RELIEF = 0.2;
/** Springs that are shorter than this many pixels are not picked. */
const ROOMY = 16;

/** @implements {Drawing} */
export class Net {
  /**
   * @param {NetSketch} sketch
   * @param {Camera} camera
   * @param {Surface} surface
   */
  constructor(sketch, camera, surface) {
    this.sketch = sketch;
    this.camera = camera;
    this.surface = surface;
    this.rest = [0, 1, 2].map(() => new Extent());
    for (const place of sketch.rest) place.forEach((part, axis) => this.rest[axis].include(part));
    this.box = [0, 1, 2].map(() => new Extent());
    for (const place of sketch.landmarks) place.forEach((part, axis) => this.box[axis].include(part));
    this.displacements = new Extent();
    this.drift = vector(() => 0);
    this.hasRelief = sketch.isMembrane && sketch.upright === null;
    this.isAdrift =
      sketch.dimensions > 1 &&
      sketch.obstacles.length + sketch.images.length === 0 &&
      sketch.supports.every((support) => support === "free") &&
      sketch.links.length > 0 &&
      sketch.links.every(([from, to]) => from !== to || sketch.isCrowded);
  }

  /**
   * What the view travels by, if nothing holds the net.
   * @param {Displacements} u
   */
  #driftOf(u) {
    const { dimensions, names } = this.sketch;
    const drift = vector(() => 0);
    if (this.isAdrift) u.forEach((part, index) => (drift[index % dimensions] += part / names.length));
    return drift;
  }

  /** @param {Displacements} u */
  include(u) {
    const { dimensions, rest, isMembrane } = this.sketch;
    const drift = this.#driftOf(u);
    for (let index = 0; index < u.length; index += 1) {
      const axis = index % dimensions;
      const part = u[index] - drift[axis];
      this.displacements.include(part);
      if (!isMembrane) this.box[axis].include(rest[(index - axis) / dimensions][axis] + part);
    }
  }

  /**
   * How many times their size the displacements are drawn. Bodies must not seem to pass through an obstacle, nor
   * fragments to lie on each other.
   */
  #magnification() {
    const { size, obstacles, isMembrane, canBreak } = this.sketch;
    const largest = this.displacements.magnitude;
    if (isMembrane) return this.hasRelief ? (RELIEF * size) / (largest || 1) : 0;
    const isTrue = obstacles.length > 0 || canBreak || largest < 1e-13 * size || largest >= INVISIBLE * size;
    return isTrue ? 1 : roundBelow((VISIBLE * size) / largest);
  }

  /**
   * The middle and the sides of a box that holds the whole motion.
   * @param {number} factor
   */
  #bounds(factor) {
    const { dimensions, isMembrane, periods, names } = this.sketch;
    const { low, high, magnitude } = this.displacements;
    const extents = this.rest.map((atRest, axis) => {
      const extent = new Extent();
      const margin = !isMembrane && factor > 1 && axis < dimensions ? factor * magnitude : 0;
      // A small cell is drawn with its neighbours.
      const beside = names.length <= 30 ? 0.8 * Math.max(0, ...periods.map((period) => Math.abs(period[axis]))) : 0;
      for (const part of [atRest.low - margin - beside, atRest.high + margin + beside]) extent.include(part);
      for (const part of [this.box[axis].low, this.box[axis].high]) extent.include(part);
      if (this.hasRelief && axis === 2) for (const part of [low, high]) extent.include(factor * part);
      return extent;
    });
    const longest = Math.max(...extents.map(({ length }) => length)) || 2;
    return {
      middle: vector((axis) => extents[axis].middle),
      sides: vector((axis) => Math.max(extents[axis].length, longest / 20)),
    };
  }

  /**
   * @param {Easel} easel
   * @param {Pose} pose
   * @returns {Painted}
   */
  paint(easel, pose) {
    const { sketch, camera } = this;
    const { dimensions, isMembrane, links } = sketch;
    const factor = this.#magnification();
    const { middle, sides } = this.#bounds(factor);
    // The scale is that of the first view, so that it does not change while the net is turned.
    const [across, up] = camera.basis(camera.home).map((direction) => dotProduct(direction.map(Math.abs), sides));
    // A relief or a ball does not reach the corners of its box.
    const fullness = this.hasRelief || sketch.obstacles.length > 0 ? 1.06 : 0.96;
    const unit = Math.max(across / (easel.width - 30), up / (easel.height - 36)) / fullness;
    const pixels = camera.zoom / easel.glide("unit", unit);
    const centre = vector((axis) => easel.glide(`centre ${axis}`, middle[axis], sides[axis]));
    const basis = camera.basis();
    const origin = [easel.width / 2 + camera.shift[0], easel.height / 2 - 6 + camera.shift[1], 0];
    /** @param {Place} place */
    const spotOf = (place) => {
      const offset = vector((axis) => place[axis] - centre[axis]);
      return vector((way) => origin[way] + (way === 1 ? -pixels : pixels) * dotProduct(basis[way], offset));
    };

    if (!pose.isPulled) this.drift = this.#driftOf(pose.u);
    const drift = vector((axis) => easel.glide(`drift ${axis}`, this.drift[axis], sides[axis] / factor));
    const spots = new Float32Array(3 * sketch.rest.length);
    sketch.rest.forEach((rest, point) => {
      const body = point < sketch.names.length ? point : sketch.images[point - sketch.names.length];
      /** @param {number} axis */
      const moved = (axis) => {
        if (isMembrane) return axis === 2 ? pose.u[body] : 0;
        return axis < dimensions ? pose.u[body * dimensions + axis] - drift[axis] : 0;
      };
      spots.set(spotOf(vector((axis) => rest[axis] + factor * moved(axis))), 3 * point);
    });

    const isSolid = camera.upright !== null;
    const largest = this.displacements.magnitude;
    /** @type {Sight} */
    const sight = { sketch, pose, spots, spotOf, basis, centre, size: Math.max(...sides), pixels, isSolid, largest };
    const needsDepth =
      sketch.isCrowded ||
      isMembrane ||
      (isSolid && sketch.names.length > 30 && sketch.faces.length + sketch.obstacles.length > 0);
    const key =
      needsDepth && this.surface.isUsable ? paintSolid(easel, this.surface, sight) : paintWireframe(easel, sight);
    paintMarks(easel, sight);
    if (isSolid) paintAxes(easel, basis, isMembrane && this.hasRelief ? ["x", "y", "u"] : ["x", "y", "z"]);
    if (!isMembrane) scaleBar(easel, pixels, "length");

    const spacing = sketch.spacing * pixels;
    const magnified =
      factor > 1 && !isMembrane && pose.hasScale ? `Displacements are drawn ${short(factor)} times their size.` : "";
    const travels = this.isAdrift && pose.hasScale ? "The view travels with the bodies." : "";
    return {
      spots,
      reach: spacing < ROOMY ? 14 : clamp(0.3 * spacing, 6, 22),
      line: (link) => {
        const [from, to] = links[link].map((end) => 3 * end);
        return spacing < ROOMY || from === to
          ? null
          : [
              [spots[from], spots[from + 1]],
              [spots[to], spots[to + 1]],
            ];
      },
      shifted: (u, dx, dy) => {
        if (isMembrane)
          return [u[0] - (dy * (largest || 1)) / (RELIEF * sketch.size * pixels * Math.max(basis[1][2], 0.3))];
        return u.map((part, axis) => part + (dx * basis[0][axis] - dy * basis[1][axis]) / (pixels * factor));
      },
      caption: [key, magnified, travels].filter(Boolean).join(" "),
    };
  }
}

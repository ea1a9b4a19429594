// A net as lines and dots, and the marks that go over any net.

import { clamp } from "../numbers.js";
import { crossProduct, dotProduct, vector } from "./camera.js";
import { mixed, parsed } from "./surface.js";
import { connector, dot, line, text } from "./symbols.js";

/** @import { Sight } from "./net.js" */

/** So few bodies are drawn with names, and with their neighbours if they repeat. */
const MOST_IN_DETAIL = 30;
const MOST_DOTS = 300;
/** The shades on each side of no strain. */
const SHADES = 12;
/** The share of a broken spring that is drawn at each of its ends. */
const STUB = 0.3;

/**
 * @param {Sight} sight
 * @param {number} point
 * @returns {Point}
 */
function at({ spots }, point) {
  return [spots[3 * point], spots[3 * point + 1]];
}

/** @param {Sight} sight */
function radiusOf({ sketch, pixels }) {
  return clamp(
    0.24 * sketch.spacing * pixels,
    sketch.names.length > MOST_DOTS ? 1 : 3,
    sketch.names.length > MOST_IN_DETAIL ? 12 : 15,
  );
}

/**
 * The four corners of as much of a plane as is drawn.
 * @param {Sight} sight
 * @param {{point: Place, normal: Place}} plane
 */
export function patchOf({ centre, size, isSolid }, { point, normal }) {
  const height = dotProduct(
    normal,
    vector((axis) => centre[axis] - point[axis]),
  );
  const foot = vector((axis) => centre[axis] - height * normal[axis]);
  const slanted = crossProduct(normal, Math.abs(normal[2]) < 0.9 ? [0, 0, 1] : [0, 1, 0]);
  const first = vector((axis) => slanted[axis] / Math.hypot(...slanted));
  // In a plane, the patch is the solid side of a line.
  const second = isSolid ? crossProduct(normal, first) : normal;
  const [half, near, far] = isSolid ? [0.6 * size, -1, 1] : [50 * size, -1, 0];
  const corners = [
    [-1, near],
    [1, near],
    [1, far],
    [-1, far],
  ];
  return corners.map(([a, b]) => vector((axis) => foot[axis] + half * (a * first[axis] + b * second[axis])));
}

/**
 * @param {Easel} easel
 * @param {Sight} sight
 */
function paintObstacles({ pen, colours }, sight) {
  for (const obstacle of sight.sketch.obstacles) {
    pen.beginPath();
    if ("radius" in obstacle) {
      const [x, y] = sight.spotOf(obstacle.centre);
      pen.arc(x, y, obstacle.radius * sight.pixels, 0, 2 * Math.PI);
    } else for (const [x, y] of patchOf(sight, obstacle).map(sight.spotOf)) pen.lineTo(x, y);
    pen.closePath();
    pen.fillStyle = colours.sand;
    pen.strokeStyle = colours.soft;
    pen.lineWidth = 1;
    pen.fill();
    pen.stroke();
  }
}

/**
 * Each link's colour, from blue for the shortened to red for the stretched. A few extremes must not set the scale.
 * @param {Colours} colours
 * @param {Sight} sight
 * @returns {(link: number) => string}
 */
function strainColours(colours, { sketch, pose }) {
  const { rest, links, images, names } = sketch;
  const strains = Float32Array.from(links, ([from, to], link) => {
    const [a, b] = [from, to].map((end) => 2 * (images[end - names.length] ?? end));
    const [dx, dy] = [rest[to][0] - rest[from][0], rest[to][1] - rest[from][1]];
    const length = Math.hypot(dx + pose.u[b] - pose.u[a], dy + pose.u[b + 1] - pose.u[a + 1]);
    return pose.broken.has(link) ? 0 : length / Math.hypot(dx, dy) - 1 || 0;
  });
  const most = Math.max(1.3 * strains.map(Math.abs).sort()[Math.floor(0.99 * links.length)], 1e-6);
  const [cold, hot] = [colours.cold, colours.hot].map(parsed);
  const plain = mixed(parsed(colours.faint), parsed(colours.soft), 0.35);
  const shades = Array.from({ length: 2 * SHADES + 1 }, (_, shade) => {
    const share = (shade - SHADES) / SHADES;
    return `rgb(${mixed(plain, share < 0 ? cold : hot, Math.abs(share) ** 1.5)
      .map((part) => 255 * part)
      .join()})`;
  });
  return (link) => shades[SHADES + Math.round(SHADES * clamp(strains[link] / most, -1, 1))];
}

/**
 * @param {Easel} easel
 * @param {Sight} sight
 * @param {(link: number) => string} colourOf
 * @param {number} width
 */
function paintLinks({ pen }, { sketch, pose, spots }, colourOf, width) {
  /** @type {Map<string, Path2D>} */
  const paths = new Map();
  sketch.links.forEach(([from, to], link) => {
    if (pose.broken.has(link)) return;
    const colour = colourOf(link);
    const path = paths.get(colour) ?? new Path2D();
    paths.set(colour, path);
    path.moveTo(spots[3 * from], spots[3 * from + 1]);
    path.lineTo(spots[3 * to], spots[3 * to + 1]);
  });
  pen.lineWidth = width;
  pen.lineCap = "butt";
  for (const [colour, path] of paths) {
    pen.strokeStyle = colour;
    pen.stroke(path);
  }
  pen.lineCap = "round";
}

/**
 * @param {Easel} easel
 * @param {Sight} sight
 */
function paintBodies(easel, sight) {
  const { sketch, pose, spots, isSolid, size, pixels } = sight;
  const radius = radiusOf(sight);
  const [rim, paper] = [easel.colours.rim, easel.colours.paper].map(parsed);
  const linked = new Set(sketch.names.length > MOST_DOTS ? sketch.links.flat() : []);
  const bodies = sketch.names
    .map((_, body) => body)
    .filter((body) => !linked.has(body) && sketch.supports[body] !== "fixed");
  for (const body of bodies.sort((a, b) => spots[3 * a + 2] - spots[3 * b + 2])) {
    // What is further away is paler.
    const far = isSolid ? clamp(0.2 - (1.2 * spots[3 * body + 2]) / (size * pixels), 0, 0.55) : 0;
    if (isSolid) dot(easel, at(sight, body), radius + 1, easel.colours.paper);
    dot(
      easel,
      at(sight, body),
      radius,
      pose.tint?.(body) ??
        `rgb(${mixed(rim, paper, far)
          .map((part) => 255 * part)
          .join()})`,
    );
  }
}

/**
 * The cells around a small periodic one, in pale ink.
 * @param {Easel} easel
 * @param {Sight} sight
 */
function paintNeighbours(easel, sight) {
  const { pen, colours } = easel;
  const { sketch, spotOf, centre } = sight;
  const steps = sketch.periods.length < 3 ? [-3, -2, -1, 0, 1, 2, 3] : [-1, 0, 1];
  let offsets = [centre];
  for (const period of sketch.periods) {
    offsets = offsets.flatMap((offset) => steps.map((step) => vector((axis) => offset[axis] + step * period[axis])));
  }
  const [x0, y0] = spotOf(centre);
  for (const [x, y] of offsets.map(spotOf)) {
    pen.save();
    pen.translate(x - x0, y - y0);
    paintLinks(easel, sight, () => colours.faint, 3);
    sketch.names.forEach((_, body) => dot(easel, at(sight, body), radiusOf(sight), colours.body));
    pen.restore();
  }
}

/**
 * @param {Easel} easel
 * @param {Sight} sight
 * @returns {string} what its colours mean
 */
export function paintWireframe(easel, sight) {
  const { colours } = easel;
  const { sketch, pose, pixels, isSolid } = sight;
  const { names, links, images } = sketch;
  const [spacing, radius] = [sketch.spacing * pixels, radiusOf(sight)];
  const isDetailed = Math.max(names.length, links.length) <= MOST_IN_DETAIL && spacing >= 50;
  const repeats = sketch.periods.length > 0 && names.length <= MOST_IN_DETAIL;
  const showsStrain = !isSolid && !pose.tint && names.length > MOST_DOTS && links.length > 1.2 * names.length;
  paintObstacles(easel, sight);
  if (repeats) paintNeighbours(easel, sight);
  if (isDetailed) {
    links.forEach(([from, to], link) => {
      const rest = pixels * Math.hypot(...vector((axis) => sketch.rest[to][axis] - sketch.rest[from][axis]));
      const style = { rest: rest || spacing, size: clamp(spacing / 14, 4, 9), mark: pose.linkMarks.get(link) };
      if (from === to) dot(easel, at(sight, from), radius + 5, colours.held);
      else if (!pose.broken.has(link)) connector(easel, [at(sight, from), at(sight, to)], sketch.parts[link], style);
    });
  } else {
    const { tint } = pose;
    /** @type {(link: number) => string} */
    const plain = tint ? (link) => tint(images[links[link][0] - names.length] ?? links[link][0]) : () => colours.soft;
    paintLinks(easel, sight, showsStrain ? strainColours(colours, sight) : plain, clamp(0.17 * spacing, 1, 3));
  }
  paintBodies(easel, sight);
  if (isDetailed) {
    images.forEach((_, image) => dot(easel, at(sight, names.length + image), radius, colours.body));
    names.forEach((name, body) => {
      const [x, y] = at(sight, body);
      text(easel, name, [x + radius + 8, y + 8], { colour: colours.ink, align: "left", room: 110, isOverLines: true });
    });
  }
  if (showsStrain) return "Red springs are stretched, and blue ones squeezed.";
  return repeats ? "Pale bodies are periodic images." : "";
}

/**
 * Supports, what is left of broken springs, and rings on whatever is plotted.
 * @param {Easel} easel
 * @param {Sight} sight
 */
export function paintMarks(easel, sight) {
  const { pen, colours } = easel;
  const { sketch, pose, spotOf } = sight;
  const radius = radiusOf(sight);
  const held = sketch.supports.flatMap((support, body) => (support === "free" ? [] : [body]));
  const side = clamp(2 * radius + 2, 3, held.length > MOST_IN_DETAIL ? 6 : 14);
  // They would hide the rest if they were most of the bodies, and a membrane's show as its still edge.
  for (const body of 2 * held.length > Math.max(sketch.names.length, 30) || sketch.isMembrane ? [] : held) {
    const [x, y] = at(sight, body);
    pen.fillStyle = sketch.supports[body] === "moved" ? colours.hot : colours.ink;
    pen.fillRect(x - side / 2, y - side / 2, side, side);
    pen.fillStyle = colours.paper;
    if (sketch.supports[body] === "roller") pen.fillRect(x - side / 4, y - side / 4, side / 2, side / 2);
  }
  pen.beginPath();
  for (const link of pose.broken) {
    const [from, to] = sketch.links[link];
    const [start, end] = [spotOf(sketch.rest[from]), spotOf(sketch.rest[to])];
    for (const [point, share] of [
      [from, STUB],
      [to, -STUB],
    ]) {
      const [x, y] = at(sight, point);
      pen.moveTo(x, y);
      pen.lineTo(x + share * (end[0] - start[0]), y + share * (end[1] - start[1]));
    }
  }
  pen.strokeStyle = colours.ink;
  pen.lineWidth = 1.8;
  pen.stroke();
  for (const [link, colour] of sketch.names.length > MOST_IN_DETAIL || sketch.spacing * sight.pixels < 50
    ? pose.linkMarks
    : []) {
    line(
      easel,
      sketch.links[link].map((end) => at(sight, end)),
      colour,
      4.5,
    );
  }
  for (const [body, colour] of pose.bodyMarks) {
    if (sketch.supports[body] === "fixed") continue;
    dot(easel, at(sight, body), Math.max(radius, 4) + 4, colours.paper);
    dot(easel, at(sight, body), Math.max(radius, 4) + 2.5, colour);
    dot(easel, at(sight, body), 0.4 * Math.max(radius, 4) + 0.5, colours.paper);
  }
}

/**
 * In the lower right corner, which way the axes point.
 * @param {Easel} easel
 * @param {Place[]} basis
 * @param {string[]} letters
 */
export function paintAxes(easel, [right, up], letters) {
  const [x, y] = [easel.width - 48, easel.height - 36];
  letters.forEach((letter, axis) => {
    line(
      easel,
      [
        [x, y],
        [x + 22 * right[axis], y - 22 * up[axis]],
      ],
      easel.colours.soft,
      1.4,
    );
    text(easel, letter, [x + 31 * right[axis], y - 31 * up[axis]], { size: 12 });
  });
}

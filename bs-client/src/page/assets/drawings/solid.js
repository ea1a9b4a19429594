// A net as shaded surfaces, lines and points that hide each other: cloths, membranes and crowds.

import { clamp, short } from "../numbers.js";
import { vector } from "./camera.js";
import { mixed, parsed } from "./surface.js";
import { patchOf } from "./wireframe.js";

/** @import { Sight } from "./net.js" */
/** @import { Surface } from "./surface.js" */

/** Towards the lamp: across, down and near. */
const LAMP = [-0.37, -0.6, 0.71];
const DARKEST = 0.5;
/** Springs that are shorter than this many pixels cannot be told apart, and faces stand for them. */
const ROOMY = 7;
/** Bodies press into an obstacle, so it is drawn this much smaller. */
const INSET = 0.02;
const [RINGS, SECTORS] = [24, 48];

/**
 * Either side of a surface is lit alike.
 * @param {number} x
 * @param {number} y
 * @param {number} z
 */
function lightOn(x, y, z) {
  const facing = Math.abs(x * LAMP[0] + y * LAMP[1] + z * LAMP[2]) / Math.sqrt(x * x + y * y + z * z);
  return DARKEST + (1 - DARKEST) * (facing || 0);
}

/**
 * A corner has the mean light of its faces.
 * @param {Float32Array} spots
 * @param {Uint32Array} faces
 */
function lights(spots, faces) {
  const [sums, counts] = [0, 1].map(() => new Float32Array(spots.length / 3));
  for (let first = 0; first < faces.length; first += 3) {
    const [a, b, c] = [3 * faces[first], 3 * faces[first + 1], 3 * faces[first + 2]];
    const [px, py, pz] = [spots[b] - spots[a], spots[b + 1] - spots[a + 1], spots[b + 2] - spots[a + 2]];
    const [qx, qy, qz] = [spots[c] - spots[a], spots[c + 1] - spots[a + 1], spots[c + 2] - spots[a + 2]];
    const light = lightOn(py * qz - pz * qy, pz * qx - px * qz, px * qy - py * qx);
    for (let corner = first; corner < first + 3; corner += 1) {
      sums[faces[corner]] += light;
      counts[faces[corner]] += 1;
    }
  }
  return sums.map((sum, point) => (counts[point] ? sum / counts[point] : 0));
}

/**
 * @param {Easel} easel
 * @param {Surface} surface
 * @param {Sight} sight
 */
function paintObstacles({ colours }, surface, sight) {
  const sand = parsed(colours.sand);
  for (const obstacle of sight.sketch.obstacles) {
    if ("normal" in obstacle) {
      // A plane goes behind all else, since from its solid side it would hide the bodies.
      const spots = patchOf(sight, obstacle)
        .map(sight.spotOf)
        .flatMap(([x, y]) => [x, y, -0.99 * surface.depth]);
      const pale = mixed(sand, parsed(colours.paper), sight.isSolid ? 0.55 : 0);
      surface.setPoints(Float32Array.from(spots), Float32Array.from([pale, pale, pale, pale].flat()));
      surface.draw("TRIANGLES", Uint32Array.of(0, 1, 2, 0, 2, 3));
      continue;
    }
    const [centre, radius] = [sight.spotOf(obstacle.centre), (1 - INSET) * obstacle.radius * sight.pixels];
    const normals = Array.from({ length: (RINGS + 1) * SECTORS }, (_, point) => {
      const [tilt, turn] = [(Math.floor(point / SECTORS) * Math.PI) / (2 * RINGS), (2 * Math.PI * point) / SECTORS];
      return vector((way) => [Math.sin(tilt) * Math.cos(turn), Math.sin(tilt) * Math.sin(turn), Math.cos(tilt)][way]);
    });
    const faces = normals.slice(SECTORS).flatMap((_, point) => {
      const next = point % SECTORS === SECTORS - 1 ? point + 1 - SECTORS : point + 1;
      return [point, next, point + SECTORS, next, next + SECTORS, point + SECTORS];
    });
    const spots = normals.flatMap((normal) => vector((way) => centre[way] + radius * normal[way]));
    const tones = normals.flatMap(([x, y, z]) => {
      const facing = sight.isSolid ? Math.max(0, x * LAMP[0] + y * LAMP[1] + z * LAMP[2]) : 1;
      return sand.map((part) => part * (0.62 + 0.38 * facing));
    });
    surface.setPoints(Float32Array.from(spots), Float32Array.from(tones));
    surface.draw("TRIANGLES", Uint32Array.from(faces));
  }
}

/** @type {WeakMap<NetSketch, {broken: number, faces: Uint32Array, links: Uint32Array, loose: Uint32Array}>} */
const knownPieces = new WeakMap();

/**
 * The faces and links that are whole, and the bodies that have neither.
 * @param {Sight} sight
 */
function piecesOf({ sketch, pose }) {
  const known = knownPieces.get(sketch);
  if (known?.broken === pose.broken.size) return known;
  const brokenEnds = [...pose.broken].map((link) => sketch.links[link]);
  const cuts = new Set(brokenEnds.flatMap(([a, b]) => [`${a} ${b}`, `${b} ${a}`]));
  const ends = new Set(brokenEnds.flat());
  // In a coarse net, a link from a body to itself stands for the springs around it.
  const isCut = (/** @type {number} */ a, /** @type {number} */ b) =>
    ends.has(a) && (cuts.has(`${a} ${b}`) || cuts.has(`${a} ${a}`));
  const faces = Uint32Array.from(
    sketch.faces.filter(([a, b, c]) => !(isCut(a, b) || isCut(b, c) || isCut(c, a))).flat(),
  );
  const links = Uint32Array.from(sketch.links.filter(([a, b]) => a !== b && !isCut(a, b) && !isCut(b, a)).flat());
  const joined = new Set(links);
  const loose = Uint32Array.from(sketch.names.keys()).filter((body) => !joined.has(body));
  const pieces = { broken: pose.broken.size, faces, links, loose };
  knownPieces.set(sketch, pieces);
  return pieces;
}

/**
 * @param {Colours} colours
 * @param {Sight} sight
 * @returns {[(body: number) => Place, string]} each body's colour, and what the colours mean
 */
function colouring(colours, { sketch, pose, largest, isSolid }) {
  const { tint, u } = pose;
  if (tint) return [(body) => parsed(tint(body)), ""];
  const [hot, cold] = [parsed("rgb(214, 58, 36)"), parsed("rgb(30, 100, 205)")];
  const plain = mixed(parsed(colours.held), [1, 1, 1], 0.55);
  /** @param {number} share */
  const signed = (share) => mixed(plain, share < 0 ? cold : hot, Math.min(1, Math.abs(share) || 0) ** 0.45);
  const limit = pose.hasScale && largest > 0 ? `, up to ${short(largest, 2)}.` : ".";
  if (sketch.isMembrane)
    return [(body) => signed(u[body] / largest), `Red is a positive displacement and blue a negative one${limit}`];
  if (isSolid || sketch.links.length <= sketch.rest.length) return [() => [0.42, 0.66, 0.98], ""];
  return [
    (body) => signed(-Math.hypot(u[2 * body], u[2 * body + 1]) / largest),
    `Blue is the distance from rest${limit}`,
  ];
}

/**
 * @param {Easel} easel
 * @param {Surface} surface
 * @param {Sight} sight
 * @returns {string} what its colours mean
 */
export function paintSolid(easel, surface, sight) {
  const { sketch, spots, pixels, size, isSolid } = sight;
  const { faces, links, loose } = piecesOf(sight);
  const [colourOf, key] = colouring(easel.colours, sight);
  const light = lights(spots, faces);
  const tones = new Float32Array(spots.length);
  for (let point = 0; point < light.length; point += 1) {
    const colour = colourOf(sketch.images[point - sketch.names.length] ?? point);
    // What has no face is darker the further it is.
    const shade = isSolid ? light[point] || clamp(0.8 + (0.5 * spots[3 * point + 2]) / (size * pixels), DARKEST, 1) : 1;
    for (let part = 0; part < 3; part += 1)
      tones[3 * point + part] = colour[part] * (key ? 0.35 + 0.65 * shade : shade);
  }
  surface.begin(easel.width, easel.height, 8 * size * pixels);
  paintObstacles(easel, surface, sight);
  surface.setPoints(spots, tones);
  surface.draw("TRIANGLES", faces);
  const spacing = sketch.spacing * pixels;
  if (faces.length === 0) surface.draw("LINES", links);
  else if (spacing >= ROOMY && !sketch.isMembrane) surface.draw("LINES", links, { shade: 0.78, lift: 2 });
  else
    surface.draw(
      "LINES",
      links.filter((_, end) => !light[links[end & ~1]] || !light[links[end | 1]]),
    );
  surface.draw("POINTS", loose, { diameter: clamp(0.6 * spacing, 2, 12) });
  return key;
}

// The engineer's signs for springs, dashpots and walls, and the plain marks that every drawing needs.

import { roundBelow, short } from "../numbers.js";

/**
 * @param {Easel} easel
 * @param {Point[]} points
 * @param {string} colour
 * @param {number} width
 */
export function line({ pen }, points, colour, width) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.stroke();
}

/**
 * @param {Easel} easel
 * @param {Point} centre
 * @param {number} radius
 * @param {string} colour
 */
export function dot({ pen }, [x, y], radius, colour) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = colour;
  pen.fill();
}

/**
 * @param {Easel} easel
 * @param {string} words
 * @param {Point} at
 * @param {{size?: number, colour?: string, align?: CanvasTextAlign, room?: number, isOverLines?: boolean}} style
 */
export function text({ pen, colours }, words, [x, y], style) {
  const { size = 13, colour = colours.soft, align = "center", room = 400, isOverLines = false } = style;
  pen.font = `${size}px system-ui, sans-serif`;
  const fitting = Math.max(9, Math.min(size, (size * room) / pen.measureText(words).width));
  pen.font = `${fitting}px system-ui, sans-serif`;
  let shown = words;
  for (let length = words.length - 1; length > 0 && pen.measureText(shown).width > room + 1; length -= 1) {
    shown = `${words.slice(0, length)}…`;
  }
  pen.textAlign = align;
  pen.textBaseline = "middle";
  pen.fillStyle = colour;
  pen.strokeStyle = colours.paper;
  pen.lineWidth = 5;
  if (isOverLines) pen.strokeText(shown, x, y);
  pen.fillText(shown, x, y);
}

/**
 * Fills and outlines the path of a body: in its host's or its curve's colour if it has one, and grey if it is held.
 * @param {Easel} easel
 * @param {Pose} pose
 * @param {Sketch} sketch
 * @param {number} body
 */
export function finishBody({ pen, colours }, pose, sketch, body) {
  const colour = pose.tint?.(body) ?? pose.bodyMarks.get(body);
  const isHeld = sketch.supports[body] !== "free";
  pen.fillStyle = colours.paper;
  pen.fill();
  pen.fillStyle = pen.strokeStyle = colour ?? colours.soft;
  pen.globalAlpha = colour ? 0.26 : 0.12;
  if (isHeld && !pose.tint) [pen.fillStyle, pen.globalAlpha] = [colours.held, 1];
  pen.fill();
  pen.globalAlpha = 1;
  pen.lineWidth = colour ? 2.5 : 1.6;
  pen.stroke();
}

/**
 * Turns a distance along the line between two points, and one across it, into a point.
 * @param {Point} from
 * @param {Point} to
 * @returns {(ahead: number, aside: number) => Point}
 */
export function along([x0, y0], [x1, y1]) {
  const length = Math.hypot(x1 - x0, y1 - y0);
  const [dx, dy] = length > 0 ? [(x1 - x0) / length, (y1 - y0) / length] : [1, 0];
  return (ahead, aside) => [x0 + ahead * dx - aside * dy, y0 + ahead * dy + aside * dx];
}

/**
 * Each sign is some strokes between 0 and `length`. Its rigid pieces keep the size that they have at `rest`.
 * @type {Record<NonNullable<Parts["elastic"]> | "dashpot", (length: number, rest: number, size: number) => Point[][]>}
 */
const SIGNS = {
  coil(length, rest, size) {
    const lead = 0.12 * Math.min(length, rest);
    /** @type {Point[]} */
    const turns = Array.from({ length: 8 }, (_, turn) => [
      lead + ((length - 2 * lead) * (turn + 0.5)) / 8,
      turn % 2 ? size : -size,
    ]);
    return [[[0, 0], [lead, 0], ...turns, [length - lead, 0], [length, 0]]];
  },
  contact(length, rest, size) {
    const reach = Math.min(length, rest) / 2 - 1;
    return [
      [
        [0, 0],
        [reach, 0],
        [reach, -size],
        [reach, size],
      ],
      [
        [length, 0],
        [length - reach, 0],
        [length - reach, -size],
        [length - reach, size],
      ],
    ];
  },
  dashpot(length, rest, size) {
    const [bottom, brim, half] = [0.2 * Math.min(length, rest), Math.min(0.8 * rest, 0.95 * length), 0.75 * size];
    const piston = Math.min(Math.max(length - rest / 2, bottom + 2), brim);
    return [
      [
        [0, 0],
        [bottom, 0],
      ],
      [
        [brim, -half],
        [bottom, -half],
        [bottom, half],
        [brim, half],
      ],
      [
        [length, 0],
        [piston, 0],
        [piston, -0.55 * half],
        [piston, 0.55 * half],
      ],
    ];
  },
  damper(length, rest, size) {
    /** @type {(stroke: Point[]) => Point[]} */
    const behind = (stroke) => stroke.map(([ahead, aside]) => [ahead + length / 2, aside]);
    return [...SIGNS.coil(length / 2, rest / 2, size), ...SIGNS.dashpot(length / 2, rest / 2, size).map(behind)];
  },
  inerter(length, rest, size) {
    const [near, far] = [-1, 1].map((side) => length / 2 + side * 0.2 * Math.min(length, rest));
    return [
      [
        [0, 0],
        [near, 0],
        [near, -size],
        [far, -size],
        [far, size],
        [near, size],
        [near, 0],
      ],
      [
        [length / 2, -1.4 * size],
        [length / 2, 1.4 * size],
      ],
      [
        [far, 0],
        [length, 0],
      ],
    ];
  },
};

/**
 * A spring's signs, side by side if it has two. A link that is no spring is dotted.
 * @param {Easel} easel
 * @param {[Point, Point]} ends
 * @param {Parts | null} parts
 * @param {{rest: number, size: number, mark: string | undefined}} style
 */
export function connector(easel, [from, to], parts, { rest, size, mark }) {
  const [length, at] = [Math.hypot(to[0] - from[0], to[1] - from[1]), along(from, to)];
  if (!parts) {
    for (let ahead = 5; ahead < Math.min(length, 4000); ahead += 9) dot(easel, at(ahead, 0), 1.4, easel.colours.soft);
    return;
  }
  const [colour, width] = [mark ?? easel.colours.ink, (mark ? 1.5 : 1) * Math.min(2, 0.9 + size / 12)];
  const signs = [...(parts.elastic ? [SIGNS[parts.elastic]] : []), ...(parts.dashpot ? [SIGNS.dashpot] : [])];
  const [lead, apart] = signs.length > 1 ? [0.1 * Math.min(length, rest), 1.15 * size] : [0, 0];
  if (signs.length > 1) {
    for (const [outer, inner] of [
      [0, lead],
      [length, length - lead],
    ]) {
      line(easel, [at(outer, 0), at(inner, 0), at(inner, -apart), at(inner, apart)], colour, width);
    }
  }
  signs.forEach((sign, index) => {
    const restLead = signs.length > 1 ? 0.1 * rest : 0;
    for (const stroke of sign(length - 2 * lead, rest - 2 * restLead, signs.length > 1 ? 0.8 * size : size)) {
      line(
        easel,
        stroke.map(([ahead, aside]) => at(lead + ahead, aside + (index ? apart : -apart))),
        colour,
        width,
      );
    }
  });
}

/**
 * @param {Easel} easel
 * @param {Point} centre
 * @param {Point} facing
 * @param {number} half of its length
 */
export function wall(easel, centre, facing, half) {
  const at = along(centre, facing);
  for (let aside = -half; aside <= half - 8; aside += 8)
    line(easel, [at(0, aside), at(-8, aside + 8)], easel.colours.soft, 1);
  line(easel, [at(0, -half), at(0, half)], easel.colours.ink, 2.2);
}

/**
 * In the lower left corner, a bar that stands for a round length.
 * @param {Easel} easel
 * @param {number} pixels of a unit
 * @param {string} meaning
 */
export function scaleBar(easel, pixels, meaning) {
  const length = roundBelow(110 / pixels);
  if (!Number.isFinite(length)) return;
  const [left, right, y] = [14, 14 + length * pixels, easel.height - 12];
  line(
    easel,
    [
      [left, y - 4],
      [left, y],
      [right, y],
      [right, y - 4],
    ],
    easel.colours.soft,
    1.2,
  );
  text(easel, `${meaning} ${short(length)}`, [right + 8, y - 2], { align: "left", size: 12, isOverLines: true });
}

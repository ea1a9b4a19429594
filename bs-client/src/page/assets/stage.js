// The picture of the model: it paints the latest frame or a swinging mode, and knows what lies where.

import { byId, setText, typed } from "./dom.js";
import { Building } from "./drawings/building.js";
import { Camera } from "./drawings/camera.js";
import { Diagram } from "./drawings/diagram.js";
import { Net } from "./drawings/net.js";
import { Profile } from "./drawings/profile.js";
import { Surface } from "./drawings/surface.js";
import { Suspension } from "./drawings/suspension.js";
import { colours } from "./theme.js";

/** @typedef {{kind: "body" | "link", index: number}} Thing */
/** @typedef {{about: Displacements, shape: Displacements, seconds: number}} Swing */

/** The share of a net's size by which a mode swings. */
const SWING = 0.1;
const LINK_REACH = 9;
/** A body that is smaller than this is still hit from so far, if no link is nearer. */
const LEAST_REACH = 14;

/**
 * @param {Point} point
 * @param {[Point, Point]} line
 */
function distanceToLine([x, y], [[x0, y0], [x1, y1]]) {
  const [dx, dy] = [x1 - x0, y1 - y0];
  const share = Math.min(Math.max(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy) || 0, 0), 1);
  return Math.hypot(x0 + share * dx - x, y0 + share * dy - y);
}

export class Stage {
  canvas = typed("picture", HTMLCanvasElement);
  /** @type {Sketch | null} */
  sketch = null;
  /** Only a net has one. @type {Camera | null} */
  camera = null;
  /** @type {Painted | null} */
  painted = null;
  /** The thing under the pointer, or chosen by keys. @type {Thing | null} */
  chosen = null;
  /**
   * A body that is being pulled. While the run is paused, it is drawn there before it has moved.
   * @type {{body: number, to: number[]} | null}
   */
  hand = null;
  isPlaying = false;

  #surface = new Surface(typed("surface", HTMLCanvasElement));
  #opening = NaN;
  /** @type {Displacements[]} */
  #preview = [];
  /** @type {Drawing | null} */
  #drawing = null;
  /** @type {Frame | null} */
  #frame = null;
  /** @type {{drawing: Drawing, at(milliseconds: number): Displacements} | null} */
  #mode = null;
  /** @type {Plotted[]} */
  #plotted = [];
  /** @type {Map<string, Thing>} */
  #things = new Map();
  /** @type {number[] | null} */
  #blockColours = null;
  /** @type {Map<string, number>} */
  #gliding = new Map();
  #isRequested = false;

  constructor() {
    new ResizeObserver(() => {
      this.#gliding.clear();
      this.#paint(performance.now());
    }).observe(this.canvas);
  }

  get isSwinging() {
    return this.#mode !== null;
  }

  /**
   * @param {Scene} scene
   * @param {Displacements[]} preview how it will move, so that its scale can be right from the start
   */
  setScene({ sketch, opening }, preview) {
    if (opening !== this.#opening || sketch.kind !== this.sketch?.kind) {
      this.camera = sketch.kind === "net" ? new Camera(sketch) : null;
      this.#gliding.clear();
    }
    if (sketch.names.length !== this.sketch?.names.length || sketch.links.length !== this.sketch.links.length) {
      this.chosen = null;
    }
    this.#opening = opening;
    this.sketch = sketch;
    this.#preview = preview;
    this.#frame = null;
    this.#things = new Map();
    sketch.links.forEach((_, index) => this.#things.set(this.nameOf({ kind: "link", index }), { kind: "link", index }));
    sketch.names.forEach((name, index) => this.#things.set(name, { kind: "body", index }));
    this.rewind();
  }

  /** Forgets how far the bodies have been. */
  rewind() {
    if (!this.sketch) return;
    const drawing = this.#newDrawing(this.sketch);
    for (const u of this.#preview) drawing.include(u);
    this.#drawing = drawing;
  }

  /**
   * @param {Sketch} sketch
   * @returns {Drawing}
   */
  #newDrawing(sketch) {
    if (sketch.kind === "diagram") return Suspension.of(sketch) ?? new Diagram(sketch);
    if (sketch.kind === "building") return new Building(sketch);
    if (sketch.kind === "profile") return new Profile(sketch);
    return new Net(sketch, this.camera ?? new Camera(sketch), this.#surface);
  }

  /** @param {Frame} frame */
  setFrame(frame) {
    this.#frame = frame;
    this.repaint();
  }

  /**
   * @param {Plotted[]} plotted
   * @param {number[] | null} blockColours if the bodies are to have the colours of their hosts
   */
  setColours(plotted, blockColours) {
    this.#plotted = plotted;
    this.#blockColours = blockColours;
    this.repaint();
  }

  /** @param {Swing | null} swing */
  swing(swing) {
    this.#mode = null;
    this.#gliding.clear();
    if (swing && this.sketch) {
      const { about, shape, seconds } = swing;
      const size = this.sketch.kind === "net" && !this.sketch.isMembrane ? SWING * (this.sketch.size || 1) : null;
      /** @param {number} phase */
      const at = (phase) => shape.map((part, index) => (size ? about[index] + size * part * phase : part * phase));
      const drawing = this.#newDrawing(this.sketch);
      for (const phase of [-1, 0, 1]) drawing.include(at(phase));
      this.#mode = { drawing, at: (milliseconds) => at(Math.sin((2 * Math.PI * milliseconds) / (1000 * seconds))) };
    }
    this.repaint();
  }

  /** @param {number} body */
  displacementOf(body) {
    const axes = this.sketch?.dimensions ?? 1;
    return Array.from({ length: axes }, (_, axis) => this.#frame?.u[body * axes + axis] ?? 0);
  }

  /** @param {Thing} thing */
  nameOf({ kind, index }) {
    if (!this.sketch) return "";
    const { names, links, linkNames } = this.sketch;
    const images = this.sketch.kind === "net" ? this.sketch.images : [];
    if (kind === "body") return names[index];
    return linkNames[index] ?? links[index].map((end) => names[images[end - names.length] ?? end]).join("-");
  }

  /**
   * @param {Point} point
   * @returns {Thing | null}
   */
  thingAt(point) {
    if (!this.painted || !this.sketch) return null;
    const { spots, reach, halfWidth = 0, linkReach = 0, line } = this.painted;
    /** @param {number} body */
    const distance = (body) => {
      const across = Math.max(0, Math.abs(spots[3 * body] - point[0]) - halfWidth);
      return Math.hypot(across, spots[3 * body + 1] - point[1]);
    };
    // Of the bodies in reach, one that is clearly in front hides the others.
    const rank = (/** @type {number} */ body) => distance(body) - 0.1 * spots[3 * body + 2];
    const near = this.sketch.names
      .map((_, body) => body)
      .filter((body) => distance(body) < Math.max(reach, LEAST_REACH));
    const body = near.sort((a, b) => rank(a) - rank(b)).at(0);
    if (body !== undefined && distance(body) <= reach) return { kind: "body", index: body };
    let [link, least] = [-1, Math.max(LINK_REACH, linkReach)];
    this.sketch.links.forEach((_, index) => {
      const ends = line(index);
      const away = ends ? distanceToLine(point, ends) : Infinity;
      if (away < least) [link, least] = [index, away];
    });
    if (link >= 0) return { kind: "link", index: link };
    return body === undefined ? null : { kind: "body", index: body };
  }

  repaint() {
    if (this.#isRequested) return;
    this.#isRequested = true;
    requestAnimationFrame((milliseconds) => {
      this.#isRequested = false;
      this.#paint(milliseconds);
    });
  }

  /** @param {number} milliseconds */
  #paint(milliseconds) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const pen = this.canvas.getContext("2d");
    const drawing = this.#mode?.drawing ?? this.#drawing;
    if (!pen || !drawing || !this.#frame || !this.sketch || width === 0 || height === 0) return;
    const pose = this.#pose(this.#frame, milliseconds);
    if (pose.u.length !== this.sketch.names.length * this.sketch.dimensions) return;
    // A scale that changed under the hand would move the hand's target too.
    if (!this.#mode && !this.hand) drawing.include(pose.u);
    const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
    if (this.canvas.width !== across || this.canvas.height !== down)
      Object.assign(this.canvas, { width: across, height: down });
    pen.reset();
    pen.scale(across / width, down / height);
    pen.lineJoin = pen.lineCap = "round";
    this.#surface.hide();
    this.painted = drawing.paint({ pen, width, height, colours, glide: this.#glide.bind(this) }, pose);
    const hosts = pose.tint ? "Each body has the colour of its host." : "";
    setText(byId("caption"), [this.painted.caption, hosts, ...this.sketch.notes].filter(Boolean).join(" "));
    byId("fit").hidden = !this.camera?.isMoved;
    this.#placeMarker(this.painted);
    if (this.#mode) this.repaint();
  }

  /**
   * @param {Frame} frame
   * @param {number} milliseconds
   * @returns {Pose}
   */
  #pose(frame, milliseconds) {
    let u = this.#mode?.at(milliseconds) ?? frame.u;
    if (this.hand && !this.isPlaying) {
      u = u.slice();
      u.set(this.hand.to, this.hand.body * this.hand.to.length);
    }
    const marks = { body: new Map(), link: new Map() };
    for (const { name, colour } of this.#plotted.toReversed()) {
      const thing = this.#things.get(name.slice(0, name.lastIndexOf(".")));
      if (thing && !this.#blockColours) marks[thing.kind].set(thing.index, colours.series[colour]);
    }
    const ofBlock = this.#blockColours?.map((colour) => colours.series[colour % colours.series.length]);
    return {
      u,
      broken: new Set(this.#mode ? [] : frame.broken),
      bodyMarks: marks.body,
      linkMarks: marks.link,
      tint: ofBlock ? (body) => ofBlock[frame.blocks[body]] ?? colours.soft : null,
      hasScale: !this.#mode,
      isPulled: this.hand !== null,
    };
  }

  /**
   * @param {string} key
   * @param {number} target
   * @param {number} scale
   */
  #glide(key, target, scale = Math.abs(target)) {
    const last = this.#gliding.get(key) ?? target;
    const isThere = !(Math.abs(target - last) > 2e-3 * scale);
    const next = isThere ? target : last + 0.25 * (target - last);
    this.#gliding.set(key, next);
    if (!isThere) this.repaint();
    return next;
  }

  /** @param {Painted} painted */
  #placeMarker({ spots, reach, line }) {
    const marker = byId("marker");
    const ends = this.chosen?.kind === "link" ? line(this.chosen.index) : null;
    marker.hidden = !this.chosen || (this.chosen.kind === "link" && !ends);
    if (!this.chosen) return;
    const { index } = this.chosen;
    const [x, y] = [0, 1].map((axis) => (ends ? (ends[0][axis] + ends[1][axis]) / 2 : spots[3 * index + axis]));
    marker.style.left = `${x}px`;
    marker.style.top = `${y}px`;
    marker.style.setProperty("--reach", `${ends ? 6 : Math.min(reach + 3, 12)}px`);
    setText(byId("marker-name"), this.nameOf(this.chosen));
  }
}

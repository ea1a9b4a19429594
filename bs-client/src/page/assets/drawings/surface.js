// Coloured triangles, lines and points with a depth buffer, through WebGL. Their places are already in pixels.

const VERTICES = `#version 300 es
layout(location = 0) in vec3 spot;
layout(location = 1) in vec3 tone;
uniform vec3 room;
uniform float shade, lift, diameter;
out vec3 colour;
void main() {
  gl_Position = vec4(2.0 * spot.x / room.x - 1.0, 1.0 - 2.0 * spot.y / room.y, -(spot.z + lift) / room.z, 1.0);
  gl_PointSize = diameter;
  colour = shade * tone;
}`;

const PIXELS = `#version 300 es
precision mediump float;
in vec3 colour;
out vec4 pixel;
void main() {
  pixel = vec4(colour, 1.0);
}`;

/** @type {Map<string, Place>} */
const parsedColours = new Map();

/**
 * @param {string} colour as in "rgb(255, 128, 0)"
 * @returns {Place} each part from 0 to 1
 */
export function parsed(colour) {
  let parts = parsedColours.get(colour);
  if (!parts) {
    const [red, green, blue] = (colour.match(/[\d.]+/g) ?? []).map((part) => Number(part) / 255);
    parts = [red, green, blue];
    parsedColours.set(colour, parts);
  }
  return parts;
}

/**
 * @param {Place} from
 * @param {Place} to
 * @param {number} share
 * @returns {Place}
 */
export function mixed(from, to, share) {
  return [
    from[0] + share * (to[0] - from[0]),
    from[1] + share * (to[1] - from[1]),
    from[2] + share * (to[2] - from[2]),
  ];
}

/** @param {HTMLCanvasElement} canvas */
function open(canvas) {
  const gl = canvas.getContext("webgl2");
  if (!gl || gl.isContextLost()) return null;
  const program = gl.createProgram();
  for (const [type, source] of /** @type {const} */ ([
    [gl.VERTEX_SHADER, VERTICES],
    [gl.FRAGMENT_SHADER, PIXELS],
  ])) {
    const shader = gl.createShader(type);
    if (!shader) return null;
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.enable(gl.DEPTH_TEST);
  gl.depthFunc(gl.LEQUAL);
  gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
  const buffers = [0, 1].map((location) => {
    const buffer = gl.createBuffer();
    gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
    gl.enableVertexAttribArray(location);
    gl.vertexAttribPointer(location, 3, gl.FLOAT, false, 0, 0);
    return buffer;
  });
  const [room, shade, lift, diameter] = ["room", "shade", "lift", "diameter"].map((name) =>
    gl.getUniformLocation(program, name),
  );
  return { gl, buffers, room, shade, lift, diameter };
}

export class Surface {
  /** How many pixels before or behind the middle a thing may be. */
  depth = 1;
  /** Opened when it is first needed. @type {ReturnType<typeof open> | undefined} */
  #context;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    canvas.addEventListener("webglcontextlost", (event) => {
      event.preventDefault();
      this.#context = null;
    });
    canvas.addEventListener("webglcontextrestored", () => (this.#context = undefined));
  }

  get isUsable() {
    if (this.#context === undefined) this.#context = open(this.canvas);
    return this.#context !== null;
  }

  hide() {
    this.canvas.hidden = true;
  }

  /**
   * @param {number} width
   * @param {number} height
   * @param {number} depth
   */
  begin(width, height, depth) {
    if (!this.#context) return;
    const { gl, room } = this.#context;
    const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
    if (this.canvas.width !== across || this.canvas.height !== down)
      Object.assign(this.canvas, { width: across, height: down });
    this.canvas.hidden = false;
    this.depth = depth;
    gl.viewport(0, 0, across, down);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniform3f(room, width, height, depth);
  }

  /**
   * @param {Float32Array} spots
   * @param {Float32Array} tones
   */
  setPoints(spots, tones) {
    if (!this.#context) return;
    const { gl, buffers } = this.#context;
    [spots, tones].forEach((values, location) => {
      gl.bindBuffer(gl.ARRAY_BUFFER, buffers[location]);
      gl.bufferData(gl.ARRAY_BUFFER, values, gl.STREAM_DRAW);
    });
  }

  /**
   * @param {"TRIANGLES" | "LINES" | "POINTS"} kind
   * @param {Uint32Array} points
   * @param {{shade?: number, lift?: number, diameter?: number}} style
   */
  draw(kind, points, { shade = 1, lift = 0, diameter = 1 } = {}) {
    if (!this.#context || points.length === 0) return;
    const { gl } = this.#context;
    gl.uniform1f(this.#context.shade, shade);
    gl.uniform1f(this.#context.lift, lift);
    gl.uniform1f(this.#context.diameter, diameter * devicePixelRatio);
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, points, gl.STREAM_DRAW);
    gl.drawElements(gl[kind], points.length, gl.UNSIGNED_INT, 0);
  }
}

// From where a net is seen: turned, shifted and zoomed. It projects in parallel, so a scale holds everywhere.

import { clamp } from "../numbers.js";

const [YAW, PITCH] = [0.61, 0.44];
/** A membrane is seen more from above, so that its waves do not hide each other. */
const [MEMBRANE_YAW, MEMBRANE_PITCH] = [0.42, 0.72];
const RADIANS_A_PIXEL = 0.008;

export class Camera {
  yaw = 0;
  pitch = 0;
  zoom = 1;
  /** In pixels. @type {Point} */
  shift = [0, 0];
  isMoved = false;

  /** @param {NetSketch} sketch */
  constructor({ upright, isMembrane }) {
    /** The axes that point across, away and up; null in a plane. @type {Place | null} */
    this.upright = upright ?? (isMembrane ? [0, 1, 2] : null);
    /** @type {Point} */
    this.home = isMembrane ? [MEMBRANE_YAW, MEMBRANE_PITCH] : [YAW, PITCH];
    this.reset();
  }

  reset() {
    [this.yaw, this.pitch] = this.home;
    this.zoom = 1;
    this.shift = [0, 0];
    this.isMoved = false;
  }

  /**
   * @param {number} across
   * @param {number} down
   * @param {boolean} shifts even if it could turn
   */
  drag(across, down, shifts) {
    this.isMoved = true;
    if (shifts || !this.upright) this.shift = [this.shift[0] + across, this.shift[1] + down];
    else {
      this.yaw -= RADIANS_A_PIXEL * across;
      this.pitch = clamp(this.pitch + RADIANS_A_PIXEL * down, -Math.PI / 2, Math.PI / 2);
    }
  }

  /**
   * @param {number} factor
   * @param {Point} still the point that stays, from the middle of the picture
   */
  zoomBy(factor, [x, y]) {
    const change = clamp(this.zoom * factor, 0.2, 100) / this.zoom;
    this.zoom *= change;
    this.shift = [x + change * (this.shift[0] - x), y + change * (this.shift[1] - y)];
    this.isMoved = true;
  }

  /**
   * The directions, in the model, of right, up and towards the viewer.
   * @param {Point} angles
   * @returns {Place[]}
   */
  basis([yaw, pitch] = [this.yaw, this.pitch]) {
    const { upright } = this;
    if (!upright)
      return [
        [1, 0, 0],
        [0, 1, 0],
        [0, 0, 1],
      ];
    const [sinYaw, cosYaw, sinPitch, cosPitch] = [Math.sin(yaw), Math.cos(yaw), Math.sin(pitch), Math.cos(pitch)];
    const byRole = [
      [cosYaw, sinYaw, 0],
      [-sinYaw * sinPitch, cosYaw * sinPitch, cosPitch],
      [sinYaw * cosPitch, -cosYaw * cosPitch, sinPitch],
    ];
    return byRole.map((parts) => [parts[upright.indexOf(0)], parts[upright.indexOf(1)], parts[upright.indexOf(2)]]);
  }
}

/**
 * @param {ArrayLike<number>} a
 * @param {ArrayLike<number>} b
 */
export function dotProduct(a, b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/**
 * @param {(axis: number) => number} part
 * @returns {Place}
 */
export function vector(part) {
  return [part(0), part(1), part(2)];
}

/**
 * @param {Place} a
 * @param {Place} b
 */
export function crossProduct(a, b) {
  return vector((axis) => a[(axis + 1) % 3] * b[(axis + 2) % 3] - a[(axis + 2) % 3] * b[(axis + 1) % 3]);
}

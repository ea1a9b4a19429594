// Round numbers, and numbers as text.

/**
 * The largest of 1, 2, 5, 10, 20, ... that is not above `value`.
 * @param {number} value
 */
export function roundBelow(value) {
  const exponent = Math.floor(Math.log10(value) + 1e-9);
  const leading = value / 10 ** exponent + 1e-9;
  return Number(`${leading >= 5 ? 5 : leading >= 2 ? 2 : 1}e${exponent}`);
}

/**
 * @param {number} value
 * @param {number} digits
 * @param {number} largest size that is written without an exponent
 */
export function short(value, digits = 4, largest = 1e6) {
  const rounded = Number(value.toPrecision(digits));
  const isPlain = rounded === 0 || (Math.abs(rounded) >= 1e-3 && Math.abs(rounded) < largest);
  return (isPlain ? String(rounded) : rounded.toExponential().replace("e+", "e")).replace(/^-/, "−");
}

/**
 * Such as "1 body" and "1,000 bodies".
 * @param {number} count
 * @param {string} one
 * @param {string} many
 */
export function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

/**
 * Round numbers from `low` to `high`, at least `least` apart.
 * @param {number} low
 * @param {number} high
 * @param {number} least
 */
export function ticks(low, high, least) {
  const step = roundBelow(2.5 * least);
  const first = Math.ceil(low / step);
  const count = clamp(Math.floor(high / step) - first + 1, 0, 100);
  return Array.from({ length: count || 0 }, (_, index) => (first + index) * step);
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/** The least and the greatest of the numbers that it has been given. */
export class Extent {
  low = Infinity;
  high = -Infinity;

  /** @param {number} value */
  include(value) {
    if (!Number.isFinite(value)) return;
    if (value < this.low) this.low = value;
    if (value > this.high) this.high = value;
  }

  get magnitude() {
    return Math.max(0, -this.low, this.high);
  }

  get length() {
    return Math.max(0, this.high - this.low);
  }

  get middle() {
    return this.low <= this.high ? (this.low + this.high) / 2 : 0;
  }
}

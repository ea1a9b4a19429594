// Light and dark, and the style sheet's colours as a canvas needs them.

import { byId, element } from "./dom.js";

const SERIES = 12;
const system = matchMedia("(prefers-color-scheme: dark)");

/** @param {string} name */
function resolved(name) {
  const probe = document.body.appendChild(element("span", {}));
  probe.style.color = `var(--${name})`;
  const colour = getComputedStyle(probe).color;
  probe.remove();
  return colour;
}

/** @returns {Colours} */
function read() {
  return {
    paper: resolved("paper"),
    ink: resolved("ink"),
    soft: resolved("soft"),
    faint: resolved("faint"),
    body: resolved("body"),
    rim: resolved("rim"),
    held: resolved("held"),
    sand: resolved("sand"),
    hot: resolved("hot"),
    cold: resolved("cold"),
    series: Array.from({ length: SERIES }, (_, index) => resolved(`series-${index}`)),
  };
}

export let colours = read();

/**
 * For the style sheet, which then follows the theme by itself.
 * @param {number} index
 */
export function seriesVariable(index) {
  return `var(--series-${index % SERIES})`;
}

/** @param {() => void} repaint */
export function followTheme(repaint) {
  const change = () => {
    colours = read();
    repaint();
  };
  system.addEventListener("change", change);
  byId("theme").addEventListener("click", () => {
    const { style } = document.documentElement;
    const isDark = style.colorScheme ? style.colorScheme === "dark" : system.matches;
    style.colorScheme = isDark ? "light" : "dark";
    change();
  });
}

// Live plots, one for each kind of quantity, and saving them and the table.

import { byId, element, fill, setText, typed } from "./dom.js";
import { report } from "./messages.js";
import { short } from "./numbers.js";
import { fetchPacket, request, send } from "./server.js";
import { colours, seriesVariable } from "./theme.js";

/** @import * as Plotting from "uplot" */
/** @typedef {{times: Float64Array, values: Float64Array}} Curve */

/** A run that would play for longer than this many seconds gets a time axis that grows with it. */
const LONGEST_AXIS_SECONDS = 120;

/** @type {Chart[]} */
let charts = [];
/** @type {Map<string, Curve>} */
let curves = new Map();
/** @type {Point} */
let span = [0, 1];

/**
 * The value nearest to a time, or the last one.
 * @param {Curve | undefined} curve
 * @param {number | null} time
 */
function reading(curve, time) {
  if (!curve?.times.length) return "";
  const { times, values } = curve;
  const after = time === null ? -1 : times.findIndex((t) => t >= time);
  if (time === null || after < 0) return short(values[values.length - 1], 3);
  return short(values[after > 0 && time - times[after - 1] < times[after] - time ? after - 1 : after], 3);
}

/**
 * uPlot's own choice, but that gives a flat zero an axis up to 100.
 * @param {uPlot} _plot
 * @param {number} low
 * @param {number} high
 * @returns {Plotting.Range.MinMax}
 */
function valueRange(_plot, low, high) {
  return low || high ? uPlot.rangeNum(low, high, 0.1, true) : [-1, 1];
}

class Chart {
  /**
   * @param {string} kind
   * @param {Plotted[]} members
   * @param {boolean} isLast
   */
  constructor(kind, members, isLast) {
    this.members = members;
    this.readings = members.map(() => element("span", { className: "value" }));
    const keys = members.map(({ name, colour }, index) => {
      const onclick = () => send({ do: "unplot", name });
      const key = element("button", { onclick, name, title: "Take it off the plot" }, name, this.readings[index]);
      key.style.setProperty("--colour", seriesVariable(colour));
      return key;
    });
    const graph = element("div", { className: "graph", role: "img", ariaLabel: `${kind} over time` });
    const heading = kind === members[0].name ? null : element("strong", {}, kind);
    const legend = element("div", { className: "legend" }, heading, ...keys);
    this.root = element("div", { className: "chart" }, legend, graph);
    this.plot = new uPlot(this.#options(isLast), [[], ...members.map(() => [])], graph);
    this.observer = new ResizeObserver(() =>
      this.plot.setSize({ width: graph.clientWidth, height: graph.clientHeight }),
    );
    this.observer.observe(graph);
  }

  /**
   * @param {boolean} isLast
   * @returns {Plotting.Options}
   */
  #options(isLast) {
    const size = Math.round(0.86 * parseFloat(getComputedStyle(document.body).fontSize));
    /** @type {Plotting.Axis} */
    const axis = {
      font: `${size}px system-ui, sans-serif`,
      stroke: () => colours.soft,
      grid: { stroke: () => colours.faint, width: 1 },
      ticks: { show: false },
      values: (_, splits) => splits.map((value) => short(value, 7, 1e5)),
    };
    const label = isLast ? { label: "time", labelFont: axis.font, labelSize: 1.6 * size } : {};
    return {
      width: 300,
      height: 100,
      padding: [8, 1.6 * size, 0, 0],
      pxAlign: false,
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { x: false, y: false }, sync: { key: "time" } },
      scales: { x: { time: false, range: () => span }, y: { range: valueRange } },
      axes: [
        { ...axis, ...label, size: 1.9 * size, space: 5.5 * size },
        {
          ...axis,
          size: 5 * size,
          space: (_plot, _axis, _low, _high, pixels) => (pixels < 10 * size ? 1.4 : 2.3) * size,
        },
      ],
      series: [
        {},
        ...this.members.map(({ colour }) => ({
          stroke: () => colours.series[colour],
          width: 1.8,
          spanGaps: true,
          points: { show: false },
        })),
      ],
      hooks: { setCursor: [(plot) => this.#showReadings(plot)] },
    };
  }

  /** @param {uPlot} plot */
  #showReadings(plot) {
    const left = plot.cursor.left ?? -1;
    const time = left < 0 ? null : plot.posToVal(left, "x");
    this.members.forEach(({ name }, index) => setText(this.readings[index], reading(curves.get(name), time)));
  }

  draw() {
    const tables = this.members.map(({ name }) => [curves.get(name)?.times ?? [], curves.get(name)?.values ?? []]);
    this.plot.setData(uPlot.join(/** @type {Plotting.AlignedData[]} */ (tables)));
    this.#showReadings(this.plot);
  }

  destroy() {
    this.observer.disconnect();
    this.plot.destroy();
  }
}

export function drawPlots() {
  for (const chart of charts) chart.draw();
}

/**
 * @param {Scene} scene
 * @param {State} state
 * @param {number} now
 * @returns {Point}
 */
function timeAxis({ stop }, { window, usualSpeed, canSteer }, now) {
  if (window !== null || stop === null) {
    const length = window ?? 1;
    return now > length ? [now - length, now] : [0, length];
  }
  const least = canSteer ? LONGEST_AXIS_SECONDS * usualSpeed : stop / 2 ** 30;
  let end = stop;
  while (end > least && end / 2 > now) end /= 2;
  return [0, end];
}

/**
 * @param {Scene} scene
 * @param {State} state
 */
export async function updatePlots(scene, state) {
  const { head, numbers } = await fetchPacket("curves");
  let offset = 0;
  /** @param {number} length */
  const take = (length) => new Float64Array(numbers, 8 * ((offset += length) - length), length);
  /** @type {[string, number][]} */
  const lengths = head.curves;
  curves = new Map(lengths.map(([name, length]) => [name, { times: take(length), values: take(length) }]));
  span = timeAxis(scene, state, head.t);
  drawPlots();
}

/**
 * @param {Scene} scene
 * @param {State} state
 */
export function showPlots({ columns }, { plotted, canSteer }) {
  const suggestions = new Set([
    ...columns,
    ...(canSteer ? ["energy.total", "energy.kinetic", "energy.potential"] : []),
  ]);
  fill(byId("columns"), columns, () => [...suggestions].map((value) => element("option", { value })));
  typed("save-plot", HTMLButtonElement).disabled = plotted.length === 0;
  fill(byId("charts"), plotted, () => {
    for (const chart of charts) chart.destroy();
    const kinds = [...new Set(plotted.map(({ kind }) => kind))];
    charts = kinds.map(
      (kind) =>
        new Chart(
          kind,
          plotted.filter((it) => it.kind === kind),
          kind === kinds.at(-1),
        ),
    );
    drawPlots();
    return charts.map((chart) => chart.root);
  });
}

/**
 * @param {string} href
 * @param {string} name
 */
function download(href, name) {
  element("a", { href, download: name }).click();
}

/** @param {() => string} stem of the saved files' names */
export function setUpPlots(stem) {
  const column = typed("column", HTMLInputElement);
  byId("add-column").addEventListener("submit", (event) => {
    event.preventDefault();
    send({ do: "plot", name: column.value });
    column.value = "";
  });
  byId("save-table").addEventListener("click", () => download("table.csv", `${stem()}.csv`));
  byId("save-plot").addEventListener("click", async () => {
    // Fetched first, so that a plot that cannot be drawn says why.
    const picture = await request("plot.png").then((answer) => answer.blob(), report);
    if (!picture) return;
    const address = URL.createObjectURL(picture);
    download(address, `${stem()}.png`);
    setTimeout(() => URL.revokeObjectURL(address), 60_000);
  });
}

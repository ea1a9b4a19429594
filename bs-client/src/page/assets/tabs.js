// The tabs of the lower panel.

import { byId } from "./dom.js";

const PANELS = ["adjust", "modes", "hosts", "notes"];

export let openPanel = PANELS[0];

/**
 * @param {() => void} onChange
 * @returns {(panel: string) => void} opens a panel
 */
export function setUpTabs(onChange) {
  /** @param {string} chosen */
  const open = (chosen) => {
    openPanel = chosen;
    for (const panel of PANELS) {
      byId(panel).hidden = panel !== chosen;
      byId(`tab-${panel}`).ariaSelected = String(panel === chosen);
      byId(`tab-${panel}`).tabIndex = panel === chosen ? 0 : -1;
    }
    onChange();
  };
  PANELS.forEach((panel, index) => {
    byId(`tab-${panel}`).addEventListener("click", () => open(panel));
    byId(`tab-${panel}`).addEventListener("keydown", ({ key }) => {
      if (key !== "ArrowLeft" && key !== "ArrowRight") return;
      open(PANELS[(index + (key === "ArrowLeft" ? PANELS.length - 1 : 1)) % PANELS.length]);
      byId(`tab-${openPanel}`).focus();
    });
  });
  return open;
}

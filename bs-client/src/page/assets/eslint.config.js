import js from "@eslint/js";
import globals from "globals";

const asMarkup = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
  property,
  message: "A model's names must stay text: use `element` from dom.js.",
}));

export default [
  { ignores: ["vendor"] },
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, uPlot: "readonly" } },
    rules: {
      eqeqeq: "error",
      "no-restricted-properties": ["error", ...asMarkup],
      "no-var": "error",
      "prefer-const": "error",
    },
  },
];

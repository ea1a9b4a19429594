// The gallery of built-in models.

import { byId, element } from "./dom.js";
import { request, send } from "./server.js";

/**
 * @param {string | null} file the name of the user's own model
 * @param {() => void} onChoice
 */
export async function listExamples(file, onChoice) {
  /** @type {{name: string | null, title: string, summary: string}[]} */
  const examples = await (await request("examples")).json();
  if (file !== null) examples.unshift({ name: null, title: file, summary: "Your own model, which follows its file." });
  const cards = examples.map(({ name, title, summary }) => {
    const onclick = () => {
      send({ do: "open", example: name });
      onChoice();
    };
    const button = element(
      "button",
      { onclick, name: name ?? "" },
      element("strong", {}, title),
      element("span", {}, summary),
    );
    return element("li", {}, button);
  });
  byId("examples").replaceChildren(...cards);
}

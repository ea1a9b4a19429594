// Finding and making elements. Strings only ever become text.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function typed(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page lacks #${id}`);
  return found;
}

/** @param {string} id */
export function byId(id) {
  return typed(id, HTMLElement);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string | null)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== null));
  return made;
}

/**
 * Leaves equal text alone, so that a screen reader does not repeat it.
 * @param {HTMLElement} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** @type {WeakMap<HTMLElement, string>} */
const shown = new WeakMap();

/**
 * Fills `target` anew only if `facts` have changed, which keeps the focus and any open menu.
 * @param {HTMLElement} target
 * @param {unknown} facts
 * @param {() => (Node | string | null)[]} children
 */
export function fill(target, facts, children) {
  const key = JSON.stringify(facts);
  if (shown.get(target) === key) return;
  shown.set(target, key);
  target.replaceChildren(...children().filter((child) => child !== null));
}

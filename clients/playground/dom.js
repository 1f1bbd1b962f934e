// Typed access to the page. Text from a scene or the daemon only ever enters it as text nodes.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function find(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @type {WeakMap<HTMLSelectElement, string>} */
const listed = new WeakMap();

/**
 * The options are replaced only if they differ, which would close an open list.
 * @param {HTMLSelectElement} select
 * @param {[string, string[][]][]} groups each a heading, or "", and its options' values and labels
 * @param {string} value
 */
export function setOptions(select, groups, value) {
  const key = JSON.stringify(groups);
  if (listed.get(select) !== key) {
    listed.set(select, key);
    select.replaceChildren(...groups.flatMap(/** @returns {HTMLElement[]} */ ([label, entries]) => {
      const options = entries.map(([own, text]) => new Option(text, own));
      return label && options.length ? [make("optgroup", { label }, ...options)] : options;
    }));
  }
  select.value = value;
}

/**
 * Makes a row of buttons a tab list: one is chosen, and the arrow keys move among them.
 * @param {HTMLElement} list
 */
export function onTabKeys(list) {
  list.addEventListener("keydown", (event) => {
    const side = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const tabs = [...list.querySelectorAll("button")].filter((tab) => tab.offsetParent);
    if (!side) return;
    event.preventDefault();
    tabs.at((tabs.findIndex((tab) => tab === event.target) + side) % tabs.length)?.click();
    list.querySelector(/** @type {"button"} */ ('[aria-selected="true"]'))?.focus();
  });
}

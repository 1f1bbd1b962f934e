// The material inspector. It holds no values: it shows those in the scene's text, and writes there.
import { CONTROLS } from "./controls.js";
import { find, make, setOptions } from "./dom.js";
import { kindOf } from "./file-kinds.js";
import { isObject, parseObject, setValue } from "./json-text.js";
import { descriptionOf, inspectedMaterial, materialsOf, withShader } from "./materials.js";
import { edit, editScene } from "./projects.js";
import { currentWork, state, update, watch } from "./store.js";

/** @typedef {import("./materials.js").Material} Material */
/** @typedef {import("./materials.js").Property} Property */
/** @typedef {import("./work.js").Work} Work */
/** @typedef {{element: HTMLElement, show: (material: Material) => void}} Row */

const PLAIN_TEXTURES = ["white", "black", "gray", "bump"];

const panel = find("inspector", HTMLFieldSetElement);
const materials = find("materials", HTMLSelectElement);
const shaders = find("shaders", HTMLSelectElement);
const list = find("properties", HTMLElement);
const remark = find("inspector-remark", HTMLElement);

/** @type {Row[]} */
let rows = [];
/** What the rows were made for. They are made again only when that changes, so that a drag goes on. */
let layout = "";

/** @type {(section: unknown) => string[]} */
const namesIn = (section) => Object.keys(isObject(section) ? section : {});
/** @type {(work: Work, ...kinds: string[]) => string[]} */
const filesOf = (work, ...kinds) => [...work.files.keys()].filter((name) => kinds.includes(kindOf(name)));

/**
 * @param {string[]} path of the material
 * @param {Property} property
 * @param {string[]} textures
 * @returns {Row}
 */
function propertyRow(path, property, textures) {
  const { name, label, initial, help } = property;
  const set = (/** @type {unknown} */ value) =>
    editScene((text) => setValue(text, [...path, "properties", name], value), `${path}/${name}`);
  const control = CONTROLS[property.kind](property, set, textures);
  const revert = make("button", {
    type: "button", className: "plain", ariaLabel: `Revert ${name}`, title: "Back to the shader's default",
    onclick: () => editScene((text) => setValue(text, [...path, "properties", name], undefined)),
  }, "↺");
  const title = make("span", { className: "label", title: help ?? name }, label);
  const element = make("div", { className: "property" }, title, make("div", {}, ...control.elements), revert);
  const show = (/** @type {Material} */ { json }) => {
    const value = json.properties?.[name];
    element.classList.toggle("set", value !== undefined);
    revert.disabled = value === undefined;
    control.show(value ?? initial);
  };
  return { element, show };
}

/**
 * @param {string[]} path of the material
 * @param {string[]} keywords
 * @returns {Row}
 */
function keywordRow(path, keywords) {
  /** @type {unknown[]} */
  let listed = [];
  const boxes = keywords.map((keyword) => {
    const box = make("input", { type: "checkbox", ariaLabel: keyword });
    box.onchange = () => {
      const next = [...listed.filter((each) => each !== keyword), ...(box.checked ? [keyword] : [])];
      editScene((text) => setValue(text, [...path, "keywords"], next.length ? next : undefined));
    };
    return box;
  });
  const labels = boxes.map((box, index) => make("label", {}, box, keywords[index]));
  const show = (/** @type {Material} */ { json }) => {
    listed = Array.isArray(json.keywords) ? json.keywords : [];
    boxes.forEach((box, index) => (box.checked = listed.includes(keywords[index])));
  };
  const title = make("span", { className: "label" }, "Keywords");
  const element = make("div", { className: "property" }, title, make("div", { className: "keywords" }, ...labels));
  return { element, show };
}

/**
 * @param {Property} property
 * @param {Material} material
 * @returns {Property[]} with a texture's tiling and offset, once it has a texture
 */
function withTiling(property, { json }) {
  const name = `${property.name}_ST`;
  const tiles = property.kind === "texture" && (json.properties?.[property.name] || json.properties?.[name]);
  return tiles ? [property, { name, label: "↳ tiling, offset", kind: "vector", initial: [1, 1, 0, 0] }] : [property];
}

/**
 * @param {Work} work
 * @param {Material} material
 */
function showMaterial(work, material) {
  const scene = parseObject(work.scene) ?? {};
  const choices = [...filesOf(work, "shader"), ...namesIn(scene.shaders), ...state.builtIns?.keys() ?? []];
  const names = choices.includes(material.shader) ? choices : [material.shader, ...choices];
  setOptions(materials, [["", materialsOf(work).map(({ key, label }) => [key, label])]], material.key);
  setOptions(shaders, [["", names.map((name) => [name, name.slice(0, 80)])]], material.shader);

  const { properties = [], keywords = [] } = descriptionOf(work, material.shader) ?? {};
  const shown = properties.flatMap((property) => withTiling(property, material));
  const textures = [...filesOf(work, "texture", "panorama"), ...namesIn(scene.textures), ...PLAIN_TEXTURES];
  const wanted = JSON.stringify([state.id, material.key, shown, keywords, textures]);
  if (wanted !== layout) {
    const focused = list.contains(document.activeElement) && document.activeElement?.ariaLabel;
    layout = wanted;
    rows = shown.map((property) => propertyRow(material.path, property, textures));
    if (keywords.length) rows.push(keywordRow(material.path, keywords));
    list.replaceChildren(...rows.map(({ element }) => element));
    [...list.querySelectorAll("select")].find(({ ariaLabel }) => ariaLabel === focused)?.focus();
  }
  for (const row of rows) row.show(material);
}

/** @returns {void} */
function showPanel() {
  const work = currentWork();
  const material = work && inspectedMaterial(work, state.material);
  const unreadable = Boolean(work && !parseObject(work.scene));
  panel.disabled = !material;
  // While the text is being mended, the last controls stay in place.
  panel.hidden = !material && !(unreadable && layout.startsWith(`[${JSON.stringify(state.id)},`));
  if (work && material) showMaterial(work, material);
  remark.textContent = !work ? "" : unreadable ? "The scene's text is not valid JSON."
    : !material ? "The scene has no material of its own. Drop a .shader file to see it on the model."
      : !rows.length && descriptionOf(work, material.shader) ? "This shader has no properties." : "";
}

/** @returns {void} */
export function startInspector() {
  materials.onchange = () => update({ material: materials.value });
  shaders.onchange = () => {
    const [key, shader] = [materials.value, shaders.value];
    update({ material: key });
    edit((work) => {
      const material = inspectedMaterial(work, key);
      return material ? withShader(work, material, shader) : work;
    });
  };
  watch(() => [currentWork(), state.material, state.builtIns, state.checked], showPanel);
}

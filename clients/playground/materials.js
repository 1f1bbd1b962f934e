// A scene's materials, and what their shaders let them set, whether built in or source.
import { kindOf } from "./file-kinds.js";
import { isObject, parseObject, setValue } from "./json-text.js";
import { state } from "./store.js";
import { findFile, textOf } from "./work.js";

/** @typedef {import("./work.js").Work} Work */
/** @typedef {{key: string, path: string[], label: string, shader: string, json: Record<string, any>}} Material */
/**
 * @typedef {object} Property
 * @property {string} name
 * @property {string} label
 * @property {"number" | "integer" | "toggle" | "choice" | "color" | "vector" | "texture"} kind
 * @property {any} initial
 * @property {number} [minimum]
 * @property {number} [maximum]
 * @property {boolean} [isRange] its limits are meant for a slider
 * @property {string[]} [choices] by value
 * @property {string} [help]
 */
/** @typedef {{properties: Property[], keywords: string[]}} Description with the keywords that no property sets */

const DEFAULT_SHADER = "BlinnPhong";
const TEXTURE_PROPERTY = /(\w+)\s*\(\s*"[^"\n]*"\s*,\s*2D\s*\)/gi;

/** @type {Record<string, Property["kind"] | undefined>} by the types of built-in shaders, then by ShaderLab's */
const KINDS = {
  number: "number", integer: "integer", color: "color", vector: "vector",
  color_texture: "texture", data_texture: "texture", normal_map: "texture", cubemap: "texture",
  Float: "number", Range: "number", Integer: "integer", Color: "color", Vector: "vector",
  "2D": "texture", Cube: "texture",
};

/**
 * @param {unknown} list
 * @param {string[]} path
 * @returns {{path: string[], json: Record<string, any>}[]} its objects and their descendants
 */
function objectsIn(list, path) {
  return (Array.isArray(list) ? list : []).flatMap((json, index) => {
    const own = [...path, `${index}`];
    return isObject(json) ? [{ path: own, json }, ...objectsIn(json.children, [...own, "children"])] : [];
  });
}

/**
 * @param {Work | undefined} work
 * @returns {string[][]} the paths of the objects that are models
 */
export function modelPaths(work) {
  const objects = objectsIn(work && parseObject(work.scene)?.objects, ["objects"]);
  return objects.filter(({ json }) => json.model).map(({ path }) => path);
}

/**
 * @param {Work} work
 * @returns {Material[]} the named ones, then those written in place, with a mesh that has none
 */
export function materialsOf(work) {
  const scene = parseObject(work.scene) ?? {};
  const named = Object.entries(isObject(scene.materials) ? scene.materials : {})
    .map(([label, json]) => ({ path: ["materials", label], label, json }));
  const holders = [...objectsIn(scene.objects, ["objects"]), ...objectsIn(scene.post, ["post"])];
  const placed = holders.map(({ path, json }) => ({
    path: [...path, "material"],
    label: `${json.name ?? `${json.mesh ?? json.model ?? "effect"} (${path.join("/")})`}`,
    json: json.material ?? (json.mesh && {}),
  }));
  return [...named, ...placed].filter(({ json }) => isObject(json)).map((material) => ({
    ...material,
    key: JSON.stringify(material.path),
    shader: typeof material.json.shader === "string" ? material.json.shader : DEFAULT_SHADER,
  }));
}

/**
 * @param {Work} work
 * @param {string} key of the one that the user chose
 * @returns {Material | undefined} failing that, the first with source, or the first
 */
export function inspectedMaterial(work, key) {
  const all = materialsOf(work);
  return all.find((each) => each.key === key) ?? all.find(({ shader }) => sourceOfShader(work, shader)) ?? all[0];
}

/**
 * @param {Work} work
 * @param {string} shader
 * @returns {{file: string, code?: string} | null} null unless it is source
 */
export function sourceOfShader(work, shader) {
  const entry = parseObject(work.scene)?.shaders?.[shader];
  if (typeof entry?.code === "string") return { file: "(code).shader", code: entry.code };
  const file = typeof entry?.source === "string" ? entry.source : shader;
  return kindOf(file) === "shader" || file.startsWith("sha256:") ? { file: findFile(work, file) ?? file } : null;
}

/** @type {(work: Work, shader: string) => string | undefined} */
function codeOf(work, shader) {
  const source = sourceOfShader(work, shader);
  return source ? source.code ?? textOf(work, source.file) ?? "" : undefined;
}

/** @type {(name: unknown) => Description | undefined} */
const builtIn = (name) =>
  [...state.builtIns ?? []].find(([own]) => own.toLowerCase() === `${name}`.toLowerCase())?.[1];

/**
 * @param {Work} work
 * @param {string} shader
 * @returns {Description | undefined} once the daemon has given it
 */
export function descriptionOf(work, shader) {
  if (sourceOfShader(work, shader)) return state.checked?.name === shader ? state.checked.description : undefined;
  const entry = parseObject(work.scene)?.shaders?.[shader];
  if (!isObject(entry)) return builtIn(shader);
  const passes = objectsIn(entry.passes ?? entry.subshaders?.[0]?.passes, []);
  const properties = passes.flatMap(({ json }) => builtIn(json.program)?.properties ?? []);
  return { properties: [...new Map(properties.map((each) => [each.name, each])).values()], keywords: [] };
}

/**
 * @param {Work} work
 * @param {string} shader
 * @returns {string | undefined} the property that a dropped picture goes to
 */
export function textureSlot(work, shader) {
  const slots = [...codeOf(work, shader)?.matchAll(TEXTURE_PROPERTY) ?? [["", "_MainTex"]]].map((match) => match[1]);
  return slots.includes("_MainTex") ? "_MainTex" : slots[0];
}

/**
 * Gives a material another shader, and takes from it what that shader would refuse.
 * @param {Work} work
 * @param {Material} material
 * @param {string} shader
 * @returns {Work}
 */
export function withShader(work, { path, json }, shader) {
  const code = codeOf(work, shader);
  const known = new Set(code?.match(/\w+/g) ?? descriptionOf(work, shader)?.properties.map(({ name }) => name));
  const refused = Object.keys(isObject(json.properties) ? json.properties : {})
    .filter((name) => !known.has(name.replace(/_ST$/, ""))).map((name) => ["properties", name]);
  refused.push(["keywords"], ...(builtIn(shader) ? [] : [["mode"]]));
  const scene = refused.reduce((text, rest) => setValue(text, [...path, ...rest], undefined), work.scene);
  return { ...work, scene: setValue(scene, [...path, "shader"], shader) };
}

/**
 * @param {{shaders: {name: string, properties: Record<string, any>}[]}} reply of /v1/shaders
 * @returns {Map<string, Description>}
 */
export function describeBuiltIns({ shaders }) {
  /** @type {(entry: [string, any]) => Property[]} */
  const describe = ([name, { type, default: initial, minimum, maximum, description: help }]) => {
    const kind = type === "integer" && minimum === 0 && maximum === 1 ? "toggle" : KINDS[type];
    return kind ? [{ name, label: name, kind, initial, minimum, maximum, isRange: maximum - minimum <= 10, help }] : [];
  };
  return new Map(shaders.map(({ name, properties }) =>
    [name, { properties: Object.entries(properties).flatMap(describe), keywords: [] }]));
}

/**
 * @param {{properties: any[], keywords: string[]}} reply of /v1/shaders/check
 * @returns {Description}
 */
export function describeChecked({ properties, keywords }) {
  /** @type {(property: any) => Property[]} */
  const describe = ({ name, label, type, default: initial, minimum, maximum, attributes, keywords: own }) => {
    const kind = attributes.includes("Toggle") ? "toggle" : own.length ? "choice" : KINDS[type];
    if (!kind || attributes.includes("HideInInspector")) return [];
    const choices = own.map((/** @type {string | null} */ keyword) => keyword?.replace(`${name.toUpperCase()}_`, ""));
    return [{ name, label: label || name, kind, initial, minimum, maximum, isRange: type === "Range", choices }];
  };
  const set = new Set(properties.flatMap((property) => property.keywords));
  return { properties: properties.flatMap(describe), keywords: keywords.filter((keyword) => !set.has(keyword)) };
}

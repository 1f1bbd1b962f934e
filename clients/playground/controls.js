// The inspector's control for each kind of property.
import { make } from "./dom.js";

/** @typedef {import("./materials.js").Property} Property */
/** @typedef {{elements: HTMLElement[], show: (value: any) => void}} Control */
/** @typedef {(property: Property, set: (value: unknown) => void, textures: string[]) => Control} ControlMaker */

const SLIDER_STEPS = 200;
const OTHER_TEXTURE = "(as in the text)";

const canvas = /** @type {CanvasRenderingContext2D} */ (
  make("canvas", { width: 1, height: 1 }).getContext("2d", { willReadFrequently: true }));

/** @type {(value: number) => number} */
const rounded = (value) => Number(value.toPrecision(6));
/** @type {(channel: number) => string} */
const hexOf = (channel) => Math.round(255 * Math.max(0, Math.min(1, channel))).toString(16).padStart(2, "0");
/** @type {(hex: string) => number[]} */
const channelsOf = (hex) => (hex.match(/\w\w/g) ?? []).map((digits) => parseInt(digits, 16) / 255);

/**
 * What is being typed into it, such as "1.", is left alone.
 * @param {string} ariaLabel
 * @param {(value: number) => void} set
 * @param {string} [step]
 * @returns {{input: HTMLInputElement, show: (value: unknown) => void}}
 */
export function numberBox(ariaLabel, set, step = "any") {
  const input = make("input", { type: "number", step, ariaLabel });
  input.oninput = () => Number.isFinite(input.valueAsNumber) && set(input.valueAsNumber);
  return {
    input,
    show(value) {
      if (input.valueAsNumber !== Number(value)) input.value = `${rounded(Number(value) || 0)}`;
    },
  };
}

/**
 * A number with no range of its own gets a slider around its default, which grows to hold its value.
 * @type {ControlMaker}
 */
function numberControl({ name, kind, initial, minimum = -Infinity, maximum = Infinity, isRange }, set) {
  const slider = make("input", { type: "range", ariaLabel: `${name} slider` });
  const box = numberBox(name, set, kind === "integer" ? "1" : "any");
  let reach = 4 * Math.abs(initial) || 1;
  let signed = initial < 0;
  slider.oninput = () => set(rounded(slider.valueAsNumber));
  const show = (/** @type {unknown} */ value) => {
    const number = Number(value) || 0;
    if (Math.abs(number) > reach) reach = 2 * Math.abs(number);
    signed ||= number < 0;
    const low = isRange ? minimum : Math.max(minimum, signed ? -reach : 0);
    const high = isRange ? maximum : Math.min(maximum, reach);
    const step = kind === "integer" ? 1 : 10 ** Math.floor(Math.log10(Math.abs(high - low) / SLIDER_STEPS || 1));
    Object.assign(slider, { min: Math.min(low, high), max: Math.max(low, high), step, value: number });
    box.show(number);
  };
  return { elements: [slider, box.input], show };
}

/**
 * @param {unknown} value as a scene writes a colour
 * @returns {number[]} red, green, blue and alpha
 */
function readColor(value) {
  if (Array.isArray(value)) return [0, 1, 2, 3].map((index) => Number(value[index] ?? 1) || 0);
  const [, digits] = `${value}`.match(/^#([\da-f]{8})$/i) ?? [];
  if (digits) return channelsOf(digits);
  canvas.clearRect(0, 0, 1, 1);
  canvas.fillStyle = "#000";
  canvas.fillStyle = `${value}`;
  canvas.fillRect(0, 0, 1, 1);
  return Array.from(canvas.getImageData(0, 0, 1, 1).data, (byte) => byte / 255);
}

/**
 * A colour that is brighter than white keeps its brightness when its hue is picked.
 * @type {ControlMaker}
 */
function colorControl({ name }, set) {
  const picker = make("input", { type: "color", ariaLabel: name });
  const alpha = make("input", { type: "range", min: "0", max: "255", ariaLabel: `${name} alpha`, title: "Alpha" });
  const text = make("output", {});
  let scale = 1;
  picker.oninput = alpha.oninput = () => {
    const opacity = alpha.valueAsNumber / 255;
    if (scale === 1) set(picker.value + (opacity < 1 ? hexOf(opacity) : ""));
    else set([...channelsOf(picker.value).map((channel) => channel * scale), opacity].map((x) => Number(x.toFixed(3))));
  };
  const show = (/** @type {unknown} */ value) => {
    const color = readColor(value);
    const brightest = Math.max(1, ...color.slice(0, 3));
    if (document.activeElement !== picker || brightest === 1) scale = brightest;
    picker.value = `#${color.slice(0, 3).map((channel) => hexOf(channel / scale)).join("")}`;
    alpha.value = `${Math.round(255 * color[3])}`;
    text.value = `α ${color[3].toFixed(2)}${scale > 1 ? ` ×${scale.toFixed(1)}` : ""}`;
  };
  return { elements: [picker, alpha, text], show };
}

/** @type {ControlMaker} */
function vectorControl({ name, initial }, set) {
  let numbers = [0, 0, 0, 0];
  const boxes = [..."xyzw"].map((axis, index) =>
    numberBox(`${name} ${axis}`, (value) => set(numbers.map((old, each) => (each === index ? value : old)))));
  const show = (/** @type {unknown} */ value) => {
    numbers = numbers.map((_, index) => Number((Array.isArray(value) ? value[index] : null) ?? initial?.[index] ?? 0));
    boxes.forEach((box, index) => box.show(numbers[index]));
  };
  return { elements: boxes.map(({ input }) => input), show };
}

/** @type {ControlMaker} */
function toggleControl({ name }, set) {
  const box = make("input", { type: "checkbox", ariaLabel: name });
  box.onchange = () => set(Number(box.checked));
  return { elements: [box], show: (value) => void (box.checked = Boolean(value)) };
}

/** @type {ControlMaker} */
function choiceControl({ name, choices = [] }, set) {
  const select = make("select", { ariaLabel: name }, ...choices.map((choice) => new Option(choice)));
  select.onchange = () => set(select.selectedIndex);
  return { elements: [select], show: (value) => void (select.selectedIndex = Number(value)) };
}

/** @type {ControlMaker} */
function textureControl({ name, initial }, set, textures) {
  const other = make("option", { disabled: true }, OTHER_TEXTURE);
  const select = make("select", { ariaLabel: name }, new Option(`default${initial ? ` (${initial})` : ""}`, ""),
    ...textures.map((texture) => new Option(texture, texture)), other);
  select.onchange = () => set(select.value || undefined);
  const show = (/** @type {unknown} */ value) => {
    const index = value === initial ? 0 : textures.indexOf(`${value}`) + 1 || textures.length + 1;
    other.textContent = typeof value === "string" ? value.slice(0, 60) : OTHER_TEXTURE;
    other.hidden = index <= textures.length;
    select.selectedIndex = index;
  };
  return { elements: [select], show };
}

/** @type {Record<Property["kind"], ControlMaker>} */
export const CONTROLS = {
  number: numberControl,
  integer: numberControl,
  color: colorControl,
  vector: vectorControl,
  toggle: toggleControl,
  choice: choiceControl,
  texture: textureControl,
};

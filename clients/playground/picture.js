// The last good picture of the open scene, with its caption, its download link and where the time went.
import { find, make } from "./dom.js";
import { nameOf } from "./projects.js";
import { state, update, watch } from "./store.js";

/** @type {Record<string, string | undefined>} */
const EXTENSIONS = {
  "image/png": "png", "image/apng": "png", "image/jpeg": "jpg", "image/webp": "webp", "application/x-npz": "npz",
  "application/zip": "zip",
};

const stage = find("stage", HTMLElement);
const image = find("picture", HTMLImageElement);
const download = find("download", HTMLAnchorElement);
const badge = find("badge", HTMLElement);

let url = "";

/** @returns {string} */
export function pictureName() {
  const stem = nameOf(state.id).replace(/\.\w+(?=( \(\d+\))?$)/, "") || "scene";
  return `${stem}.${state.picture ? EXTENSIONS[state.picture.blob.type] ?? "raw" : "png"}`;
}

/** @returns {void} */
function showPicture() {
  const { blob, caption = "", times = [] } = state.picture ?? {};
  URL.revokeObjectURL(url);
  url = blob ? URL.createObjectURL(blob) : "";
  image.hidden = !blob?.type.startsWith("image/");
  if (image.hidden) image.removeAttribute("src");
  else image.src = url;
  find("caption", HTMLElement).textContent = caption;
  const figures = times.map(([phase, ms]) => [phase, `${ms.toFixed(1)} ms`]);
  if (blob) figures.push(["size", `${Math.ceil(blob.size / 1000)} kB`]);
  find("timings", HTMLElement).replaceChildren(
    ...figures.map(([name, value]) => make("div", {}, make("dt", {}, name), make("dd", {}, value))));
}

/** @returns {void} */
function showStanding() {
  const stale = Boolean(state.picture && (state.problem || state.stalled));
  const count = state.explained?.draws.length;
  stage.classList.toggle("stale", stale);
  if (url && !stale) Object.assign(download, { href: url, download: pictureName() });
  else download.removeAttribute("href");
  const whole = make("button", { type: "button", onclick: () => update({ drawLimit: null }) }, "Show all");
  const partial = state.drawLimit !== null && state.drawLimit !== count;
  badge.className = stale ? "stale" : "";
  badge.replaceChildren(...(stale ? ["Stale: the last good picture"]
    : state.picture && image.hidden ? ["This output can only be downloaded"]
      : partial ? [`Up to draw ${state.drawLimit} of ${count}`, whole] : []));
}

/** @returns {void} */
export function startPicture() {
  watch(() => [state.picture], showPicture);
  watch(() => [state.picture, state.problem, state.stalled, state.drawLimit, state.explained], showStanding);
  watch(() => [state.busy || state.reading > 0], () => (stage.ariaBusy = `${state.busy || state.reading > 0}`));
}

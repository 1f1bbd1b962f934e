// Plays and scrubs `settings.time`. Playing leaves the text alone until it is paused, and follows the clock: a slow
// scene shows fewer frames.
import { numberBox } from "./controls.js";
import { find } from "./dom.js";
import { parseObject, setValue } from "./json-text.js";
import { editScene } from "./projects.js";
import { currentWork, state, update, watch } from "./store.js";

const SLIDER_SECONDS = 10;

const play = find("play", HTMLButtonElement);
const slider = find("time", HTMLInputElement);
const box = numberBox("Time in seconds", setTime);

/** The clock's reading, in seconds, when the scene's time was 0. */
let origin = 0;
let frameRequest = 0;
let reach = SLIDER_SECONDS;

/** @returns {number} */
function timeNow() {
  return state.playTime ?? (Number(parseObject(currentWork()?.scene ?? "")?.settings?.time) || 0);
}

/** @param {number} seconds which also pauses */
function setTime(seconds) {
  editScene((text) => (parseObject(text) ? setValue(text, ["settings", "time"], seconds) : text), "time");
  update({ playTime: null });
}

/** @returns {void} */
function toggle() {
  origin = performance.now() / 1000 - timeNow();
  if (state.playTime === null) update({ playTime: timeNow() });
  else setTime(state.playTime);
}

/** The next frame is asked for once the last is shown, and not while there is a problem. */
function advance() {
  cancelAnimationFrame(frameRequest);
  if (state.playTime === null || state.busy || state.problem) return;
  frameRequest = requestAnimationFrame(() => {
    const playTime = Number((performance.now() / 1000 - origin).toFixed(2));
    if (playTime === state.playTime) advance();
    else update({ playTime });
  });
}

/** @returns {void} */
function show() {
  const seconds = timeNow();
  const playing = state.playTime !== null;
  reach = Math.max(reach, SLIDER_SECONDS * Math.ceil(seconds / SLIDER_SECONDS));
  Object.assign(slider, { max: reach, value: seconds });
  box.show(seconds);
  play.ariaLabel = play.title = playing ? "Pause" : "Play";
  play.classList.toggle("playing", playing);
}

/** @returns {void} */
export function startTime() {
  box.input.id = "seconds";
  slider.after(box.input);
  play.onclick = toggle;
  slider.oninput = () => setTime(slider.valueAsNumber);
  watch(() => [state.id], () => (reach = SLIDER_SECONDS));
  watch(() => [state.id, timeNow(), state.playTime], show);
  watch(() => [state.playTime, state.busy, state.problem], advance);
}

// Turns drags, pinches, the wheel and keys on the picture into camera moves.
import { orbit } from "./camera.js";
import { find } from "./dom.js";

/** @typedef {import("./camera.js").Move} Move */

const RADIANS_PER_PIXEL = 0.008;
const KEY_TURN = Math.PI / 18;
const KEY_ZOOM = 1.15;
/** A finger turns the camera only once it has gone this far, so that a pinch does not begin with a turn. */
const TOUCH_SLOP_PIXELS = 10;

/** @type {Record<string, Partial<Move>>} */
const KEYS = {
  ArrowLeft: { yaw: KEY_TURN },
  ArrowRight: { yaw: -KEY_TURN },
  ArrowUp: { pitch: -KEY_TURN },
  ArrowDown: { pitch: KEY_TURN },
  "+": { zoom: KEY_ZOOM },
  "=": { zoom: KEY_ZOOM },
  "-": { zoom: 1 / KEY_ZOOM },
};

/** @type {Map<number, {x: number, y: number}>} */
const pointers = new Map();
/** @type {"undecided" | "turn" | "pinch"} a pinch lasts until all fingers are lifted */
let gesture = "undecided";

/** @param {PointerEvent} event */
function movePointer({ pointerId, pointerType, x, y }) {
  const last = pointers.get(pointerId);
  if (!last || (last.x === x && last.y === y)) return;
  if (gesture === "undecided") {
    if (pointerType === "touch" && Math.hypot(x - last.x, y - last.y) < TOUCH_SLOP_PIXELS) return;
    gesture = "turn";
  }
  pointers.set(pointerId, { x, y });
  const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
  if (other) {
    const [before, after] = [last, { x, y }].map((point) => Math.hypot(point.x - other.x, point.y - other.y));
    if (before && after) orbit({ zoom: after / before });
  } else if (gesture === "turn") {
    orbit({ yaw: (last.x - x) * RADIANS_PER_PIXEL, pitch: (y - last.y) * RADIANS_PER_PIXEL });
  }
}

/** @returns {void} */
export function startGestures() {
  const stage = find("stage", HTMLElement);
  stage.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    stage.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, { x: event.x, y: event.y });
    gesture = pointers.size > 1 ? "pinch" : "undecided";
  });
  stage.addEventListener("pointermove", movePointer);
  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    stage.addEventListener(type, (event) => pointers.delete(event.pointerId));
  }
  stage.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : 30 * event.deltaY;
    orbit({ zoom: KEY_ZOOM ** (-pixels / 100) });
  }, { passive: false });
  stage.addEventListener("keydown", (event) => {
    if (!(event.key in KEYS) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    orbit(KEYS[event.key]);
  });
}

// What the page has to say, right under the picture on every screen: the problem, the token prompt, and notices.
import { find, make } from "./dom.js";
import { goToFault } from "./editor.js";
import { faultPlace } from "./fault-place.js";
import { currentWork, state, update, watch } from "./store.js";
import { baseName } from "./work.js";

const TOKEN_KEY = "rasterd-token";

const form = find("token-form", HTMLFormElement);
const token = find("token", HTMLInputElement);

/** @returns {void} */
function showProblem() {
  const banner = find("problem", HTMLElement);
  const { message = "", file, line } = state.problem ?? {};
  const place = faultPlace();
  // A file with no tab, such as one in the daemon's library, is named in words.
  const elsewhere = file && line && !place?.file && !message.includes(`${file}:`) ? `${file}:${line}: ` : "";
  const text = state.stalled ? "The daemon is not answering. Your work is kept, and the page waits for it."
    : elsewhere + message;
  const label = place && !state.stalled ? `${baseName(place.file) || "scene.json"}:${place.line}` : "";
  if (banner.textContent === text + label) return;
  banner.replaceChildren(...(text ? [make("span", {}, text)] : []),
    ...(label ? [make("button", { type: "button", onclick: goToFault }, label)] : []));
}

/**
 * @param {import("./store.js").Notice} notice
 * @returns {HTMLElement}
 */
function makeNotice(notice) {
  const dismiss = () => update({ notices: state.notices.filter((each) => each !== notice) });
  const { text, action } = notice;
  const act = () => {
    dismiss();
    action?.run();
  };
  return make("li", {}, make("span", {}, text),
    action ? make("button", { type: "button", onclick: act }, action.label) : "",
    make("button", { type: "button", className: "plain", ariaLabel: "Dismiss", onclick: dismiss }, "×"));
}

/** @returns {void} */
function showWarnings() {
  const warnings = [state.storageFault, !state.problem && state.picture?.warning];
  find("warnings", HTMLElement).replaceChildren(...warnings.flatMap((text) => (text ? make("li", {}, text) : [])));
}

/**
 * The token is kept for this tab alone. A browser that forbids storage throws at any use of it.
 * @param {string} [value]
 * @returns {string}
 */
function storedToken(value) {
  try {
    if (value !== undefined) sessionStorage.setItem(TOKEN_KEY, value);
    return sessionStorage.getItem(TOKEN_KEY) ?? "";
  } catch {
    return value ?? "";
  }
}

/** @returns {void} */
function startToken() {
  update({ token: token.value = storedToken() });
  form.onsubmit = (event) => {
    event.preventDefault();
    update({ token: storedToken(token.value.trim()), asksForToken: false });
  };
  find("show-token", HTMLElement).onclick = () => {
    update({ asksForToken: !state.asksForToken });
    token.focus();
  };
  watch(() => [state.asksForToken, state.problem], () => {
    form.hidden = !state.asksForToken && state.problem?.status !== 401;
  });
}

/** @returns {void} */
export function startMessages() {
  startToken();
  watch(() => [state.problem, state.stalled, currentWork()], showProblem);
  watch(() => [state.notices], () => find("notices", HTMLElement).replaceChildren(...state.notices.map(makeNotice)));
  watch(() => [state.storageFault, !state.problem && state.picture?.warning], showWarnings);
}

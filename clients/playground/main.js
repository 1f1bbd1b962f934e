// Ties the page together. The text is the one source of truth: orbiting and dropped files edit it, and each
// change leads to a render. One request is under way at a time, and the next takes the text as it is then.
import { ask, curlCommand, postScene, Refusal } from "./daemon.js";
import { find } from "./dom.js";
import { clearProblem, getText, onEdit, setText, showProblem } from "./editor.js";
import { MODEL, onFiles, sceneForModel, showFiles, useFile } from "./files.js";
import { lastQueue, onStep, showDraws } from "./frame.js";
import { parseObject, setValue, spanOfPointer, spanOfPosition } from "./json-text.js";
import { moveCamera, onOrbit } from "./orbit.js";
import { showPicture } from "./picture.js";

/** @typedef {{original: string, text: string, files: Map<string, File>}} Draft */
/** @typedef {{text: string, camera: import("./orbit.js").Camera}} Viewpoint */
/** @typedef {import("./daemon.js").SceneRequest} SceneRequest */

const TYPING_PAUSE_MS = 200;
const FIRST_EXAMPLE = "hello";

const chooser = find("scenes", HTMLSelectElement);
const stage = find("stage", HTMLElement);
const token = find("token", HTMLInputElement);

/**
 * Every scene opened so far, so that turning to another loses no edit.
 * @type {Map<string, Draft>}
 */
const drafts = new Map();
/** @type {Draft} */
let draft = { original: "", text: "", files: new Map() };
/**
 * The camera as the daemon resolved it, and the text that it and the listed draws belong to.
 * @type {Viewpoint | null}
 */
let explained = null;
let wanted = false;
let working = false;
let typingTimer = 0;

/** @returns {SceneRequest} */
function wholeFrame() {
  return { text: draft.text, files: [...draft.files.values()], token: token.value.trim() };
}

/**
 * @param {SceneRequest} request
 * @returns {SceneRequest} cut short where the frame debugger stands
 */
function upToStep(request) {
  const last = lastQueue();
  const scene = last === null ? null : parseObject(request.text);
  if (!scene) return request;
  const range = [scene.settings?.queue_range?.[0] ?? 0, last];
  return { ...request, text: setValue(request.text, ["settings", "queue_range"], range) };
}

/** @param {unknown} error */
function report(error) {
  const { pointer, line, column = 1 } = error instanceof Refusal ? error.problem : {};
  let span = null;
  if (line) span = spanOfPosition(draft.text, line, column);
  else if (pointer && parseObject(draft.text)) span = spanOfPointer(draft.text, pointer);
  const needsToken = error instanceof Refusal && error.status === 401;
  const message = error instanceof Error ? error.message : String(error);
  showProblem(needsToken ? "This daemon needs its token: enter it in the Token field." : message, span);
  stage.classList.add("stale");
}

/** @returns {Promise<void>} */
async function renderOnce() {
  const request = wholeFrame();
  try {
    if (explained?.text !== request.text) {
      const { camera, draws } = await (await postScene("v1/explain", request)).json();
      explained = { text: request.text, camera };
      showDraws(draws);
    }
    await showPicture(await postScene("v1/render", upToStep(request)), fileStem());
    find("caption", HTMLElement).textContent = `${parseObject(request.text)?.comment ?? ""}`;
    stage.classList.remove("stale");
    clearProblem();
  } catch (error) {
    if (request.text === draft.text) report(error);
  }
}

/** @returns {Promise<void>} */
async function render() {
  wanted = true;
  if (working) return;
  working = true;
  stage.ariaBusy = "true";
  while (wanted) {
    wanted = false;
    await renderOnce();
  }
  working = false;
  stage.ariaBusy = "false";
}

/** For a change that the text does not show: a file or the token. */
function renderAfresh() {
  explained = null;
  render();
}

/** @returns {string} */
function fileStem() {
  return chooser.value.replace(/\.[^.]*$/, "") || "scene";
}

/** @param {string} text */
function changeText(text) {
  setText(text);
  draft.text = getText();
}

/**
 * @param {string} name an example, or a key of `drafts`
 * @returns {Promise<void>}
 */
async function openScene(name) {
  chooser.value = name;
  let chosen = drafts.get(name);
  if (!chosen) {
    const original = await (await ask(`examples/${encodeURIComponent(name)}.json`)).text();
    chosen = { original, text: original, files: new Map() };
    drafts.set(name, chosen);
    if (chooser.value !== name) return;
  }
  draft = chosen;
  history.replaceState(null, "", `#${encodeURIComponent(name)}`);
  changeText(draft.text);
  showFiles(draft.files, renderAfresh);
  showDraws([]);
  renderAfresh();
}

/**
 * A scene file, or a model that the present scene does not name, opens as a scene of its own.
 * @param {File[]} files
 * @returns {Promise<void>}
 */
async function addFiles(files) {
  const sceneFile = files.find(({ name }) => /\.json$/i.test(name));
  const others = files.filter((file) => file !== sceneFile);
  const opened = sceneFile ?? files.find(({ name }) => MODEL.test(name) && !draft.text.includes(JSON.stringify(name)));
  if (opened) {
    const original = sceneFile ? await sceneFile.text() : sceneForModel(opened.name);
    if (!drafts.has(opened.name)) chooser.add(new Option(opened.name, opened.name), 0);
    drafts.set(opened.name, { original, text: original, files: new Map(others.map((file) => [file.name, file])) });
  } else {
    for (const file of others) draft.files.set(file.name, file);
    draft.text = others.reduce((text, file) => useFile(text, file.name), draft.text);
  }
  await openScene(opened?.name ?? chooser.value);
}

/**
 * The camera of the text that the last move wrote, which the daemon may not have seen yet.
 * @type {Viewpoint | null}
 */
let moved = null;

/** @param {Partial<import("./orbit.js").Move>} move */
function orbit(move) {
  const known = [moved, explained].find((candidate) => candidate?.text === draft.text);
  const scene = parseObject(draft.text);
  if (!known || !scene) return;
  const camera = moveCamera(known.camera, move);
  const { position, look_at, ortho_size } = camera;
  const lens = ortho_size ? { ortho_size } : { fov: Number(camera.fov?.toPrecision(5)) };
  changeText(setValue(draft.text, ["camera"], { ...scene.camera, position, look_at, ...lens, orbit: undefined }));
  moved = { text: draft.text, camera };
  render();
}

/** @returns {Promise<void>} */
async function copyCurl() {
  const command = find("curl-command", HTMLTextAreaElement);
  command.value = curlCommand(upToStep(wholeFrame()), find("download", HTMLAnchorElement).download || "scene.png");
  // Browsers offer the clipboard only on HTTPS and localhost.
  const copied = await navigator.clipboard?.writeText(command.value).then(() => true, () => false);
  find("curl-title", HTMLElement).textContent = copied ? "Copied to the clipboard" : "Copy this command";
  find("curl-dialog", HTMLDialogElement).showModal();
  if (!copied) command.select();
  command.scrollTop = 0;
}

/** @returns {Promise<void>} */
async function openFirstScene() {
  /** @type {string[]} */
  const names = await (await ask("examples/index.json")).json();
  chooser.append(...names.map((name) => new Option(name, name)));
  const linked = names.find((name) => `#${encodeURIComponent(name)}` === location.hash);
  await openScene(linked ?? FIRST_EXAMPLE);
}

onEdit(() => {
  draft.text = getText();
  clearTimeout(typingTimer);
  typingTimer = setTimeout(render, TYPING_PAUSE_MS);
});
onStep(render);
onOrbit(stage, orbit);
onFiles((files) => addFiles(files).catch(report));
chooser.addEventListener("change", () => openScene(chooser.value).catch(report));
token.addEventListener("input", () => {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(renderAfresh, TYPING_PAUSE_MS);
});
find("reset", HTMLElement).addEventListener("click", () => {
  changeText(draft.original);
  render();
});
find("copy-curl", HTMLElement).addEventListener("click", copyCurl);
find("curl-close", HTMLElement).addEventListener("click", () => find("curl-dialog", HTMLDialogElement).close());
openFirstScene().catch(report);

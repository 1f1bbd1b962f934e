// The open scene's files: a tab for each text, a chip for each model or texture, and adding, saving and removing.
import { find, make, onTabKeys } from "./dom.js";
import { faultPlace } from "./fault-place.js";
import { kindOf } from "./file-kinds.js";
import { takeDrop } from "./intake.js";
import { edit, nameOf } from "./projects.js";
import { currentWork, state, update, watch } from "./store.js";
import { newShader } from "./templates.js";
import { baseName, findFile, SCENE, sourcesOf, textOf, withoutFile, withText } from "./work.js";

const tabs = find("tabs", HTMLElement);
const remove = find("remove-file", HTMLButtonElement);
const dialog = find("new-dialog", HTMLDialogElement);
const nameInput = find("new-name", HTMLInputElement);

/**
 * @param {string} file
 * @param {boolean} faulty
 * @returns {HTMLElement}
 */
function makeTab(file, faulty) {
  const chosen = file === state.file;
  return make("button", {
    type: "button", role: "tab", ariaSelected: `${chosen}`, tabIndex: chosen ? 0 : -1, title: file,
    className: faulty ? "faulty" : "", onclick: () => update({ file }),
  }, file === SCENE ? "scene.json" : baseName(file));
}

/**
 * @param {string} name
 * @returns {HTMLElement}
 */
function makeChip(name) {
  const onclick = () => {
    edit((work) => withoutFile(work, name));
    find("text", HTMLElement).focus({ preventScroll: true });
  };
  const button = make("button", { type: "button", className: "plain", ariaLabel: `Remove ${name}`, onclick }, "×");
  return make("li", {}, name, button);
}

/** @returns {void} */
function show() {
  const work = currentWork();
  const faulty = faultPlace()?.file;
  const hadFocus = tabs.contains(document.activeElement);
  const sources = work ? sourcesOf(work).map(([name]) => name) : [];
  tabs.replaceChildren(...[SCENE, ...sources].map((file) => makeTab(file, file === faulty)));
  const chosen = tabs.children[sources.indexOf(state.file) + 1];
  if (chosen instanceof HTMLElement) {
    tabs.scrollLeft = chosen.offsetLeft + chosen.offsetWidth - tabs.clientWidth;
    if (hadFocus) chosen.focus();
  }
  remove.disabled = state.file === SCENE;
  const others = [...work?.files.keys() ?? []].filter((name) => !sources.includes(name));
  find("files", HTMLElement).replaceChildren(...others.map(makeChip));
}

/** @returns {void} */
function saveFile() {
  const work = currentWork();
  if (!work) return;
  const href = URL.createObjectURL(new Blob([textOf(work, state.file) ?? ""]));
  const download = baseName(state.file) || `${nameOf(state.id).replace(/\.\w+$/, "")}.json`;
  make("a", { href, download }).click();
  URL.revokeObjectURL(href);
}

/** @param {SubmitEvent} event */
function addFile(event) {
  event.preventDefault();
  const work = currentWork();
  const typed = nameInput.value.trim();
  const name = typed.includes(".") ? typed : `${typed}.shader`;
  const kind = kindOf(name);
  nameInput.setCustomValidity(kind !== "shader" && kind !== "include" ? "End it in .shader, .cginc or .hlsl."
    : work && findFile(work, name) ? "The scene has a file of this name." : "");
  if (!nameInput.reportValidity()) return;
  dialog.close();
  if (kind === "shader" && event.submitter?.id === "new-shown") {
    takeDrop([new File([newShader(name)], name)]);
  } else {
    edit((old) => withText(old, name, kind === "shader" ? newShader(name) : ""));
    update({ file: name });
  }
}

/** @returns {void} */
export function startFileTabs() {
  onTabKeys(tabs);
  remove.onclick = () => edit((work) => withoutFile(work, state.file));
  find("save-file", HTMLElement).onclick = saveFile;
  find("new-file", HTMLElement).onclick = () => dialog.showModal();
  find("new-form", HTMLFormElement).onsubmit = addFile;
  nameInput.oninput = () => nameInput.setCustomValidity("");
  watch(() => [state.file, faultPlace()?.file, ...currentWork()?.files.keys() ?? []], show);
}

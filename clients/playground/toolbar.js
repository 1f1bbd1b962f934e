// The list of scenes, and the commands that act on a whole scene.
import { curlCommand } from "./curl.js";
import { find, setOptions } from "./dom.js";
import { droppedIn } from "./dropped.js";
import { takeDrop } from "./intake.js";
import { linkTo } from "./link.js";
import { pictureName } from "./picture.js";
import { asShown } from "./pipeline.js";
import { deleteProject, isOwn, nameOf, openProject, reset, travel } from "./projects.js";
import { currentProject, currentWork, state, watch } from "./store.js";
import { sameWork } from "./work.js";

const chooser = find("scenes", HTMLSelectElement);
const menu = find("more", HTMLButtonElement);

/** @returns {void} */
function show() {
  const project = currentProject();
  /** @type {(id: string) => string[]} */
  const option = (id) => {
    const { work, original } = state.projects.get(id) ?? {};
    return [id, nameOf(id) + (work && original && !isOwn(id) && !sameWork(work, original) ? " (edited)" : "")];
  };
  const ids = [...new Set([...state.examples ?? [], ...state.projects.keys(), state.id])].filter(Boolean);
  const [own, examples] = [true, false].map((wanted) => ids.filter((id) => isOwn(id) === wanted).map(option));
  setOptions(chooser, [["Yours", own], ["Examples", examples]], state.id);
  find("undo", HTMLButtonElement).disabled = !project?.undo.length;
  find("redo", HTMLButtonElement).disabled = !project?.redo.length;
  find("reset", HTMLButtonElement).disabled = !project || sameWork(project.work, project.original);
  find("delete", HTMLButtonElement).hidden = !isOwn(state.id);
  document.title = `${nameOf(state.id)} · rasterd`;
}

/**
 * @param {string} what
 * @param {string} text
 * @param {string} remark
 * @returns {Promise<void>}
 */
async function offerCopy(what, text, remark) {
  const area = find("copy-text", HTMLTextAreaElement);
  // Browsers offer the clipboard only on HTTPS and localhost.
  const copied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
  area.value = text;
  find("copy-title", HTMLElement).textContent = copied ? `The ${what} is on the clipboard` : `Copy this ${what}`;
  find("copy-remark", HTMLElement).textContent = remark;
  find("copy-dialog", HTMLDialogElement).showModal();
  if (!copied) area.select();
  area.scrollTop = 0;
}

/** @param {"link" | "command"} what */
async function copy(what) {
  const work = currentWork();
  if (!work) return;
  const binary = [...work.files].filter(([, content]) => content instanceof Blob).map(([name]) => name).join(", ");
  if (what === "link") {
    await offerCopy(what, await linkTo(nameOf(state.id), work),
      `It carries the scene and its shaders${binary && `, but not these, which you must send beside it: ${binary}`}.`);
  } else {
    await offerCopy(what, curlCommand(asShown(work), Boolean(state.token), pictureName()),
      binary && `Run it where these are: ${binary}.`);
  }
}

/** The scene's history stands in for the text area's own. Other text fields keep theirs. */
function startUndoKeys() {
  /** @type {(event: Event) => boolean} */
  const isOurs = ({ target }) => !(target instanceof Element && target.closest("dialog, form"));
  document.addEventListener("keydown", (event) => {
    // On a layout with no Latin letters, the key goes by its place.
    const key = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() : event.code.replace("Key", "").toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || event.altKey || !["z", "y"].includes(key) || !isOurs(event)) return;
    event.preventDefault();
    travel(key === "y" || event.shiftKey ? "redo" : "undo");
  });
  document.addEventListener("beforeinput", (event) => {
    if (!event.inputType.startsWith("history") || !isOurs(event)) return;
    event.preventDefault();
    travel(event.inputType === "historyUndo" ? "undo" : "redo");
  });
}

/** @returns {void} */
function startDrops() {
  for (const [button, id] of [["add-files", "file-input"], ["add-folder", "folder-input"]]) {
    const input = find(id, HTMLInputElement);
    find(button, HTMLElement).onclick = () => input.click();
    input.onchange = () => {
      if (input.files?.length) takeDrop([...input.files]);
      input.value = "";
    };
  }
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") takeDrop(droppedIn(event.dataTransfer));
    });
  }
}

/** @returns {void} */
export function startToolbar() {
  chooser.onchange = () => openProject(chooser.value);
  const commands = {
    "undo": () => travel("undo"),
    "redo": () => travel("redo"),
    "reset": reset,
    "delete": deleteProject,
    "copy-link": () => copy("link"),
    "copy-curl": () => copy("command"),
  };
  for (const [id, run] of Object.entries(commands)) find(id, HTMLElement).onclick = run;
  // On a narrow screen most commands are in a menu, which any click closes.
  document.addEventListener("click", ({ target }) => {
    menu.ariaExpanded = `${target === menu && menu.ariaExpanded !== "true"}`;
    if (target instanceof Element && target.matches(".close")) target.closest("dialog")?.close();
  });
  startUndoKeys();
  startDrops();
  watch(() => [state.id, state.projects, state.examples], show);
}

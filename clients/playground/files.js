// The user's files, which go with every request, and what each kind does to the scene when it arrives.
import { find, make } from "./dom.js";
import { inline, parseObject, setValue } from "./json-text.js";

export const MODEL = /\.(glb|gltf|obj|stl|ply|off|fbx|dae|3mf)$/i;
const TEXTURE = /\.(png|jpe?g|webp|tga|bmp|tiff?|gif|dds|psd)$/i;
const PANORAMA = /\.hdr$/i;

/**
 * @param {string} name
 * @returns {string} a scene that shows this model, framed and lit
 */
export function sceneForModel(name) {
  const sections = Object.entries({
    comment: `${name}, framed and lit as by /v1/preview.`,
    output: { width: 800, height: 600, background: "transparent", tonemap: "neutral" },
    objects: [{ model: name }],
  });
  return `{\n${sections.map(([key, value]) => `  "${key}": ${inline(value)}`).join(",\n")}\n}\n`;
}

/**
 * @param {any} scene
 * @returns {string[] | null} the path to the first object's material, unless a model brings its own
 */
function firstMaterial(scene) {
  const objects = Array.isArray(scene.objects) ? scene.objects : [];
  const index = objects.findIndex((/** @type {any} */ object) => object?.mesh || object?.material);
  if (index < 0) return null;
  const { material } = objects[index];
  return typeof material === "string" ? ["materials", material] : ["objects", `${index}`, "material"];
}

/**
 * Puts a file that the scene does not name yet to use: a panorama as the environment, and a picture as the first
 * object's texture. Anything else may be a model's side file, which needs no mention.
 * @param {string} text
 * @param {string} name
 * @returns {string}
 */
export function useFile(text, name) {
  const scene = parseObject(text);
  if (!scene || text.includes(JSON.stringify(name).slice(1))) return text;
  if (PANORAMA.test(name)) return setValue(text, ["settings", "environment"], name);
  const material = TEXTURE.test(name) && firstMaterial(scene);
  return material ? setValue(text, [...material, "properties", "_MainTex"], name) : text;
}

/**
 * @param {Map<string, File>} files
 * @param {() => void} onRemove
 */
export function showFiles(files, onRemove) {
  find("files", HTMLElement).replaceChildren(...[...files.keys()].map((name) => {
    const onclick = () => {
      files.delete(name);
      showFiles(files, onRemove);
      find("add-files", HTMLElement).focus();
      onRemove();
    };
    return make("li", {}, make("button", { type: "button", ariaLabel: `Remove ${name}`, onclick }, `${name} ×`));
  }));
}

/** @param {(files: File[]) => void} listener called with what is dropped on the page or picked */
export function onFiles(listener) {
  const input = find("file-input", HTMLInputElement);
  find("add-files", HTMLElement).addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    listener([...(input.files ?? [])]);
    input.value = "";
  });
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") listener([...event.dataTransfer.files]);
    });
  }
}

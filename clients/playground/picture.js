// Shows a reply: the picture, its download link, its warnings and where the time went.
import { stageTimes } from "./daemon.js";
import { find, make } from "./dom.js";

const picture = find("picture", HTMLImageElement);
const download = find("download", HTMLAnchorElement);

/**
 * @param {Response} response
 * @param {string} stem of the file name to download as
 * @returns {Promise<void>}
 */
export async function showPicture(response, stem) {
  const blob = await response.blob();
  const isImage = blob.type.startsWith("image/");
  const previous = download.href;
  download.href = URL.createObjectURL(blob);
  download.download = `${stem}.${isImage ? "png" : "raw"}`;
  picture.hidden = !isImage;
  if (isImage) {
    picture.src = download.href;
    await picture.decode();
  }
  URL.revokeObjectURL(previous);

  // The browser joins repeated headers with commas, which warnings also contain, so they stay joined.
  const warnings = [response.headers.get("Rasterd-Warning"), !isImage && "raw pixels can only be downloaded"];
  find("warnings", HTMLElement).replaceChildren(...warnings.flatMap((text) => (text ? make("li", {}, text) : [])));

  const figures = stageTimes(response).map(([stage, ms]) => [stage, `${ms.toFixed(1)} ms`]);
  figures.push(["size", `${Math.ceil(blob.size / 1000)} kB`]);
  find("timings", HTMLElement).replaceChildren(
    ...figures.map(([name, value]) => make("div", {}, make("dt", {}, name), make("dd", {}, value))));
}

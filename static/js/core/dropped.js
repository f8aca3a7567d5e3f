// Dropped or chosen files, with the folders they were in, sent to the server.

import { formOf, post } from "./api.js";
import { byId, el } from "./dom.js";

const BATCH_FILES = 200;
const BATCH_BYTES = 64 * 2 ** 20;

const withPath = (file, path) => Object.assign(file, { path: path || file.name });

export const chosenFiles = (input) => [...input.files].map((file) => withPath(file, file.webkitRelativePath));

export async function droppedFiles({ items }) {
  // The browser takes the items away as soon as this function first waits.
  const dropped = [...items].filter(({ kind }) => kind === "file").map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
  return (await Promise.all(dropped.map(filesIn))).flat();
}

async function filesIn(entry) {
  if (entry instanceof File) return [withPath(entry)];
  if (entry.isFile) return [withPath(await new Promise((...settle) => entry.file(...settle)), entry.fullPath.slice(1))];
  const [reader, files] = [entry.createReader(), []];
  for (;;) {
    const entries = await new Promise((...settle) => reader.readEntries(...settle));
    if (!entries.length) return files;
    for (const inner of entries) files.push(...(await filesIn(inner)));
  }
}

/** Resolves to the upload's id. */
export async function upload(files) {
  const bar = el("progress", { max: files.length, value: 0, "aria-label": "Upload" });
  const row = byId("jobs").appendChild(el("div", { class: "job" }, "Uploading", bar));
  let id = null;
  try {
    for (let sent = 0; sent < files.length; bar.value = sent) {
      let bytes = 0;
      const batch = files.slice(sent, sent + BATCH_FILES).filter((file, index) => (bytes += file.size) < BATCH_BYTES || index === 0);
      ({ id } = await post("uploads", formOf(batch), { upload: id }));
      sent += batch.length;
    }
  } finally {
    row.remove();
  }
  return id;
}

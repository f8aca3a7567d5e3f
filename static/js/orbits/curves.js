// The user's own curves over a dataset's plots: add them from a table, and remove them.

import { formOf, getAll, post, request } from "../core/api.js";
import { mayReview } from "../core/context.js";
import { button, el, fill, muted } from "../core/dom.js";

/**
 * @param {HTMLElement} element
 * @param {number} datasetId
 * @param {() => Promise<void>} onChange
 */
export async function showCurves(element, datasetId, onChange) {
  const path = `datasets/${datasetId}/curves`;
  const disabled = !mayReview;
  const changed = () => Promise.all([showCurves(element, datasetId, onChange), onChange()]);
  const chooser = el("input", { type: "file", disabled, "aria-label": "A table of curves" });
  chooser.onchange = async () => {
    const form = formOf(chooser.files);
    chooser.value = ""; // so that the same file can be chosen again once it is mended
    await post(path, form);
    await changed();
  };
  /** @param {{id: number, name: string}} curve */
  const removal = ({ id, name }) =>
    button(`${name} ×`, () => request("DELETE", `curves/${id}`).finally(changed), { disabled, title: `Remove ${name}` });
  fill(
    element,
    muted("Draw a wall or other curves over this dataset's plots, from a table with the columns R, Z and optionally curve."),
    el("div", { class: "row" }, chooser, (await getAll(path)).map(removal)),
  );
}

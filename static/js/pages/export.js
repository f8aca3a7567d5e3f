// Every table that can be downloaded, and the snapshots.

import { apiUrl, getAll, post } from "../core/api.js";
import { byId, el, fill, link, muted, onSubmit, options, table } from "../core/dom.js";
import { moment } from "../core/format.js";

const FORMATS = { csv: "CSV", parquet: "Parquet", toktagger: "TokTagger", jddb: "JDDB" };

const links = (pairs) => el("div", { class: "row tight" }, pairs.map(([href, text]) => link(href, text)));

async function showExports(domain) {
  const [kinds, datasets] = await Promise.all([getAll(`${domain}/exports`), getAll("datasets", { domain })]);
  const choice = byId(`${domain}-dataset`);
  const row = ({ name, description, formats }) => [
    el("div", {}, el("b", {}, name), el("div", { class: "muted" }, description)),
    links(formats.map((format) => [apiUrl(`${domain}/exports/${name}`, { format, dataset_id: choice.value }), FORMATS[format]])),
  ];
  const show = () => fill(byId(`${domain}-exports`), table(["Table", "Download"], kinds.map(row)));
  fill(choice, options([["", "all in use"], ...datasets.map(({ id, name }) => [id, name])]));
  choice.addEventListener("change", show);
  show();
}

async function showSnapshots() {
  const snapshots = await getAll("snapshots");
  const row = ({ id, name, author, created, files }) => [name, author, moment(created), links(files.map((file) => [apiUrl(`snapshots/${id}/${file}`), file]))];
  fill(byId("snapshots"), snapshots.length ? table(["Name", "By", "Frozen", "Files"], snapshots.map(row)) : muted("None yet."));
}

onSubmit(byId("snapshot"), async (values) => {
  await post("snapshots", values);
  byId("snapshot").reset();
  await showSnapshots();
});
await Promise.all([showExports("orbits"), showExports("shots"), showSnapshots()]);

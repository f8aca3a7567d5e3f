// The start page: what waits for review, and the datasets.

import { get, getAll, patch, withQuery } from "../core/api.js";
import { isOwner } from "../core/context.js";
import { button, byId, el, facts, fill, link, showEmpty, simulatedBadge, table } from "../core/dom.js";
import { count, moment, plural } from "../core/format.js";
import { ask } from "../core/notices.js";
import { showTellingOrbit, showTellingShot } from "../home/first_looks.js";

async function change(dataset, changes) {
  await patch(`datasets/${dataset.id}`, changes);
  await show();
}

async function rename(dataset) {
  const input = el("input", { value: dataset.name, size: 40, maxLength: 200, "aria-label": "Name" });
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    input.closest("dialog").close("Rename");
  });
  const answer = ask("Rename the dataset", input, ["Cancel", "Rename"]);
  input.select();
  if ((await answer) === "Rename") await change(dataset, { name: input.value });
}

function datasetRow(dataset) {
  const { id, name, domain, archived } = dataset;
  return [
    [archived ? `${name} (archived)` : link(withQuery(domain, { dataset_id: id }), name), simulatedBadge(dataset.simulated)],
    plural(dataset.size, domain === "orbits" ? "plot" : "shot"),
    moment(dataset.created),
    el(
      "div",
      { class: "row" },
      isOwner && button("Rename", () => rename(dataset)),
      isOwner && button(archived ? "Restore" : "Archive", () => change(dataset, { archived: !archived })),
    ),
  ];
}

async function show() {
  const shots = (state) => get("shots", { state, limit: 1 });
  const [datasets, sizes, unreviewed, partial, edited, reviewed] = await Promise.all([
    getAll("datasets"),
    get("orbits/queues"),
    ...["unreviewed", "partial", "edited", "reviewed"].map(shots),
  ]);
  showEmpty(!datasets.length);
  const queue = (name) => link(`orbits/review?queue=${name}`, count(sizes[name]));
  const state = (name, page) => link(`shots?state=${name}`, count(page.total));
  fill(
    byId("orbit-work"),
    facts({
      "Labels that the model disputes": queue("misclassified"),
      "Derived orbits without a label": queue("unlabelled"),
      "Class changes with length": queue("changes_with_length"),
    }),
  );
  fill(
    byId("shot-work"),
    facts({
      "Not reviewed": state("unreviewed", unreviewed),
      "Partly labelled": partial.total ? state("partial", partial) : null,
      "Edited, but not accepted": state("edited", edited),
      Reviewed: state("reviewed", reviewed),
    }),
  );
  fill(byId("datasets"), table(["Name", "Holds", "Imported", ""], datasets.map(datasetRow)));
  await Promise.all([showTellingOrbit(byId("telling-orbit")), showTellingShot(byId("telling-shot"))]);
}

byId("review-shots").addEventListener("click", async (event) => {
  event.preventDefault();
  const order = { state: "open", sort: "doubt", descending: true };
  const [first] = (await get("shots/queue", { ...order, limit: 1 })).items;
  location.assign(first ? withQuery(`shots/${first.id}`, order) : "shots");
});
addEventListener("job-done", show);
await show();

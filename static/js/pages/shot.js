// One shot under review, and the way on to the next.

import { context, query, remember } from "../core/context.js";
import { byId } from "../core/dom.js";
import { count } from "../core/format.js";
import { bind } from "../core/keys.js";
import { notify } from "../core/notices.js";
import { flush } from "../core/outbox.js";
import { change, fetched, isChanging } from "../core/turns.js";
import { ADDITIONS } from "../shots/additions/index.js";
import { showDetails } from "../shots/controls/details.js";
import { applyTypedTimes, offerEditing } from "../shots/controls/editing.js";
import { listenToPointer } from "../shots/controls/gestures.js";
import { around, offerLooking } from "../shots/controls/looking.js";
import { ShotPage, sayRefusal } from "../shots/page.js";
import { Tour } from "../shots/review/tour.js";
import { firstFree, loadWorklist } from "../shots/server.js";

const openedAt = Number(query.get("time") ?? NaN);
remember({ time: null });
const filter = Object.fromEntries([...query].filter(([name]) => name !== "colouring"));
const page = new ShotPage(filter.opinions === "wanted");
/** @type {Tour<Awaited<ReturnType<ShotPage["load"]>>>} */
let tour;

/** The address names the shot, and its entry in the browser's history keeps the list. */
function keepPlace() {
  const [{ id }, { list }] = [page.shot, tour];
  history.replaceState({ list: list.kept }, "", `shots/${id}${location.search}`);
  byId("place").textContent = `${count(list.order.indexOf(id) + 1)} of ${count(list.order.length)}`;
  byId("content").dataset.shown = id;
  for (const link of document.querySelectorAll("nav a[aria-current]")) link.setAttribute("href", `shots${location.search}`);
}

/** No key counts until the shot that it leads to is drawn. @param {() => Promise<void>} act */
const turn = (act) => change(() => act().catch(sayRefusal).finally(keepPlace));

async function start() {
  await flush();
  const loading = page.load(context.page.id, Number.isNaN(openedAt) ? undefined : around(openedAt));
  const [first, list] = await Promise.all([loading, loadWorklist(filter, page.isBlind)]);
  tour = new Tour(page.review, list, {
    load: (id) => fetched(() => page.load(id)),
    draw: (loaded) => page.open(loaded),
    firstFree: (here, among) => firstFree(here, among, page.isBlind),
    say: notify,
  });
  await tour.arrive(first);
  keepPlace();
}

bind({
  accept: () => !isChanging() && applyTypedTimes(page) && turn(() => tour.accept(page.shownTypes.map(({ name }) => name))),
  undo: () => turn(() => tour.undo().then(() => page.reveal())),
  next: () => turn(() => tour.next()),
  previous: () => turn(() => tour.previous()),
});
for (const id of ["method-choice", "sighted", "doubtful"]) byId(id).hidden = page.isBlind;
// Additions take their keys first, since an event type can do with another.
for (const addition of ADDITIONS) addition.start(page);
for (const offer of [showDetails, offerEditing, offerLooking, listenToPointer]) offer(page);
// With no shot there is only the error to show, and no key must work.
await change(start).finally(() => (byId("content").hidden = !page.shot));

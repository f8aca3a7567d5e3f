// A screenful of thumbnails, confirmed with one key.

import { thumbnail } from "../charts/thumbnail.js";
import { get, withQuery } from "../core/api.js";
import { classes, colours, context, mayReview, query } from "../core/context.js";
import { button, byId, el, fill, link, muted, options, showEmpty } from "../core/dom.js";
import { chip, count, plural, sureness } from "../core/format.js";
import { bind } from "../core/keys.js";
import { notify } from "../core/notices.js";
import { afterChange, change, fetched, isChanging } from "../core/turns.js";
import { UndoHistory } from "../core/undo_history.js";
import { Feed, reopenWith } from "../orbits/feed.js";
import { CardChanges, Screenful } from "../orbits/review/screenful.js";
import { server } from "../orbits/shelf.js";

const [CARD_WIDTH, CARD_HEIGHT] = [280, 140];

const feed = new Feed("unlabelled");
const { queue, isBlind } = feed;
const screen = new Screenful({
  queue,
  server,
  isBlind,
  history: new UndoHistory(sessionStorage, context, "grid", isBlind),
  changes: new CardChanges(sessionStorage, `fluxmark/${context.workspace}/${context.name}/cards/${isBlind}`),
});
let elements = [];

/** Only as many as fit: nothing below the fold is confirmed unseen. */
function fit() {
  const { width, top, bottom } = byId("room").getBoundingClientRect();
  const height = Math.min(bottom, innerHeight) - top;
  screen.fit(Math.max(1, Math.floor((width + 4) / CARD_WIDTH) * Math.floor((height + 4) / CARD_HEIGHT)));
  for (const element of elements.splice(queue.shown.length)) element.remove();
}

function draw() {
  screen.cards.forEach(({ item, class: value, isFramed }, index) => {
    const element = elements[index];
    element.className = `card panel${isFramed ? " chosen" : ""}${index === screen.marked ? " current" : ""}`;
    element.style.setProperty("--colour", colours[value] ?? "");
    element.firstChild.ariaPressed = String(isFramed);
    fill(
      element.querySelector(".verdict"),
      chip(value),
      muted(value === item.predicted ? sureness(item.confidence) : value ? "yours" : ""),
      item.label && item.label !== value && [muted("was"), chip(item.label)],
    );
  });
}

/** Changes the cards that are on the screen. */
function edit(act) {
  if (isChanging()) return;
  act();
  draw();
}

function editMarked(act) {
  if (screen.marked === null) notify("Choose a card first: click it, or use the arrow keys.");
  else edit(act);
}

/** Brings other cards. No key counts until they are drawn. */
const turn = (act) =>
  change(async () => {
    elements = [];
    fill(byId("content"));
    await act();
    elements = await Promise.all(queue.shown.map(cardOf)).catch((error) => {
      queue.show([]);
      throw error;
    });
    showEmpty(!elements.length);
    fill(byId("content"), elements);
    fit();
    draw();
    queue.refill(1).then(() => feed.showCounts());
  });

async function cardOf(item, index) {
  const { orbit_id: orbit, points } = item;
  const { section, flattened } = await fetched(() => get(`orbits/${orbit}/thumbnails`, { points }));
  const pictures = [thumbnail(section, 96, 96, "Section"), thumbnail(flattened, 158, 96, "Flattened")];
  const onThis = (act) => () => edit(() => (screen.select(index), act()));
  const point = () => index !== screen.marked && edit(() => screen.point(index));
  const choice = (name) => button(chip(name), onThis(() => screen.correct(name)), { "aria-label": `Make it ${name}`, tabIndex: -1 });
  const address = withQuery("orbits/review", { queue: isBlind ? feed.name : null, orbit, points });
  return el(
    "div",
    { onpointerenter: point, onpointermove: point, onpointerleave: () => edit(() => screen.point(null)) },
    button(pictures, onThis(() => screen.toggle()), { class: "pictures" }),
    mayReview && el("div", { class: "choices" }, classes.map(choice)),
    el("div", { class: "row tight" }, el("span", { class: "verdict row tight" }), link(address, `${item.orbit} · ${count(points)} · ${item.plot}`)),
  );
}

function confirm() {
  fit();
  if (isChanging() || !screen.cards.some((card) => card.isFramed)) return;
  screen.confirm().then((answer) => answer && notify(`Confirmed ${plural(answer.events.length, "label")}.`));
  return turn(() => screen.next());
}

fill(byId("predicted"), options([["", "any class"], ...classes], query.get("predicted")));
byId("predicted").addEventListener("change", ({ target }) => reopenWith({ predicted: target.value }));
byId("predicted").parentElement.hidden = isBlind;
bind({
  ...Object.fromEntries(classes.map((name) => [name, () => editMarked(() => screen.correct(name))])),
  confirm,
  undo: () => afterChange(() => (screen.history.last ? turn(() => screen.undo()) : notify("There is nothing to undo."))),
  skip: () => turn(() => screen.skip()),
  revisit: () => turn(() => screen.revisitSkipped()),
  toggle: () => editMarked(() => screen.toggle()),
  previous: () => edit(() => screen.step(-1)),
  next: () => edit(() => screen.step(1)),
});
new ResizeObserver(() => edit(fit)).observe(byId("room"));
addEventListener("resize", () => {
  edit(fit);
  if (screen.hasRoomForMore) turn(() => screen.next());
});
fit();
await turn(() => screen.next());

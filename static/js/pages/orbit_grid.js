// A screenful of thumbnails, confirmed with one key.

import { thumbnail } from "../charts/thumbnail.js";
import { get } from "../core/api.js";
import { classes, colours, query, remember } from "../core/context.js";
import { button, byId, el, fill, link, muted, options, showEmpty } from "../core/dom.js";
import { chip, count, plural, sureness } from "../core/format.js";
import { bind } from "../core/keys.js";
import { notify } from "../core/notices.js";
import { submit, submitUndo } from "../core/outbox.js";
import { Feed } from "../orbits/feed.js";

const [CARD_WIDTH, CARD_HEIGHT] = [280, 140];

// Only as many as fit: nothing below the fold is confirmed unseen.
const { clientWidth, clientHeight } = byId("content");
const room = Math.max(1, Math.floor((clientWidth + 4) / CARD_WIDTH) * Math.floor((clientHeight + 4) / CARD_HEIGHT));

if (!query.has("queue")) remember({ queue: "unlabelled" });
const feed = new Feed(room, next);
const confirmed = []; // the actions, for undo
let cards = [];
let current = 0;
let turns = 0;

function draw() {
  cards.forEach((card, index) => {
    const { item, element } = card;
    element.className = `card panel${card.chosen ? " chosen" : ""}${index === current ? " current" : ""}`;
    element.style.setProperty("--colour", colours[card.class] ?? "");
    element.firstChild.ariaPressed = String(card.chosen);
    fill(
      element.lastChild,
      chip(card.class),
      muted(card.class === item.predicted ? sureness(item.confidence) : card.class ? "yours" : ""),
      item.label && item.label !== card.class && [muted("was"), chip(item.label)],
      link(`orbits/review?orbit=${item.orbit_id}&points=${item.points}`, `${item.orbit} · ${count(item.points)} · ${item.plot}`),
    );
  });
}

function mark(index, change = {}) {
  current = Math.max(0, Math.min(cards.length - 1, index));
  if (cards.length) Object.assign(cards[current], change);
  draw();
}

const toggle = (index) => mark(index, { chosen: !cards[index]?.chosen && Boolean(cards[index]?.class) });

async function cardOf(item, index) {
  const { section, flattened } = await get(`orbits/${item.orbit_id}/thumbnails`, { points: item.points });
  const pictures = [thumbnail(section, 96, 96, "Section"), thumbnail(flattened, 158, 96, "Flattened")];
  const element = el(
    "div",
    { onpointermove: () => index !== current && mark(index) },
    button(pictures, () => toggle(index), { class: "pictures" }),
    el("div", { class: "row tight" }),
  );
  const suggested = classes.includes(item.predicted) ? item.predicted : null;
  return { item, element, class: suggested, chosen: Boolean(suggested) };
}

async function next() {
  cards = [];
  fill(byId("content"));
  const turn = ++turns;
  const fresh = await Promise.all((await feed.take(room)).map(cardOf));
  if (turn !== turns) return;
  cards = fresh;
  showEmpty(!cards.length);
  fill(byId("content"), cards.map((card) => card.element));
  mark(0);
}

async function confirm() {
  const second_opinion = feed.name === "second_opinion";
  const labels = cards
    .filter((card) => card.chosen)
    .map(({ item: { orbit_id, points, base }, class: value }) => ({ orbit_id, points, base, class: value, second_opinion }));
  if (!labels.length) return;
  const { action, saved } = submit(plural(labels.length, "label"), "POST", "orbits/labels", { labels });
  confirmed.push(action);
  saved.then((answer) => {
    if (answer) notify(`Confirmed ${plural(answer.events.length, "label")}.`);
    else if (confirmed.includes(action)) confirmed.splice(confirmed.indexOf(action), 1);
  });
  await next();
}

async function undo() {
  if (!confirmed.length) return notify("There is nothing to undo.");
  await submitUndo(confirmed.pop()).saved;
  feed.reset();
  await next();
}

fill(byId("predicted"), options([["", "any class"], ...classes], query.get("predicted")));
byId("predicted").addEventListener("change", ({ target }) => {
  remember({ predicted: target.value });
  feed.reset();
  feed.showChoices();
  next();
});
bind({
  ...Object.fromEntries(classes.map((name) => [name, () => mark(current, { class: name, chosen: true })])),
  confirm,
  undo,
  skip: () => cards.length && next(),
  toggle: () => toggle(current),
  previous: () => mark(current - 1),
  next: () => mark(current + 1),
});
await next();

// Why the model says what it says.

import { thumbnail } from "../charts/thumbnail.js";
import { classes, colours } from "../core/context.js";
import { el, fill, muted } from "../core/dom.js";
import { brief, chip, percent, side, sureness } from "../core/format.js";

function votes({ probabilities, votes: counts }) {
  const row = (name, index) => [
    chip(name),
    el("div", { class: "bar", style: { width: percent(probabilities[index], 1), "--colour": colours[name] } }),
    el("span", {}, sureness(probabilities[index])),
    muted(`${counts[index]} ${counts[index] === 1 ? "tree" : "trees"}`),
  ];
  return el("div", { class: "votes" }, classes.map(row));
}

function step({ feature, meaning, value, threshold, below }) {
  const finding = value === null ? "could not be measured" : [el("b", {}, brief(value)), `, ${side(threshold, below)}`];
  return el("li", { title: feature }, `${meaning}: `, finding);
}

function relative({ picture, label, name, orbit_id: id, points }) {
  const content = [thumbnail(picture, 102, 54, `${label} orbit, flattened`), chip(label), ` ${name}`];
  return id ? el("a", { title: name, href: `orbits/review?orbit=${id}&points=${points}` }, content) : el("div", {}, content);
}

export function showWhy(element, why) {
  const leaf = classes.map((name, index) => why.leaf[index] > 0 && [chip(name), ` ${percent(why.leaf[index])} `]);
  fill(
    element,
    votes(why),
    muted(why.held_out ? `By ${why.model}, trained without this orbit.` : `By the model “${why.model}”.`),
    why.relatives.length > 0 && [
      el("h2", {}, "Closest training orbits in the same leaf"),
      el("div", { class: "relatives" }, why.relatives.map(relative)),
    ],
    el("h2", {}, "The path through one tree"),
    el("ol", { class: "path" }, why.path.map(step)),
    el("p", {}, "Its leaf is ", leaf),
  );
}

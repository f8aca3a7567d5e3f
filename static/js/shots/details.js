// The shot page's text: its title, its summary, and the reason for the selected interval.

import { byId, facts, fill, simulatedBadge } from "../core/dom.js";
import { brief, chip, milliseconds, percent, seconds } from "../core/format.js";

const STATES = { unreviewed: "not reviewed", partial: "partly labelled", edited: "edited, not yet accepted", reviewed: "reviewed" };

export function showTitle(shot, isBlind) {
  document.title = `${shot.name} · Fluxmark`;
  fill(byId("name"), `Shot ${shot.name}`, simulatedBadge(shot.simulated));
  byId("state").textContent = isBlind ? "blind second opinion" : STATES[shot.state];
}

export function showSummary({ summary, set_aside: setAside, doubt }) {
  const shown = {
    "Mode onset": seconds(summary.mode_onset),
    "Mode frequency": summary.mode_frequency && `${brief(summary.mode_frequency / 1000)} kHz`,
    Locking: seconds(summary.locking_time),
    Unlocking: seconds(summary.unlocking_time),
    "Sawtooth period": milliseconds(summary.sawtooth_period),
    Doubt: percent(doubt),
    "Not clustered": setAside || null,
  };
  fill(byId("summary"), facts(shown));
}

/** `explained` is the model's interval at the selected place, if it has one. */
export function showSelection(selected, explained) {
  const form = byId("times");
  const isEditable = Boolean(selected) && selected.lane !== "cannot tell";
  for (const control of [...form.elements, ...["split", "merge", "remove"].map(byId)]) control.disabled = !isEditable;
  for (const side of ["start", "end"]) form[side].value = isEditable ? Number(selected[side].toFixed(6)) : "";
  if (!selected) return fill(byId("reason"), "Click an interval, or press ].");
  const model = explained && (isEditable ? `The model is ${percent(explained.confidence)} sure: ${explained.reason}.` : `Cannot tell: ${explained.reason}.`);
  fill(byId("reason"), chip(selected.event), ` ${milliseconds(selected.end - selected.start)}. `, model);
}

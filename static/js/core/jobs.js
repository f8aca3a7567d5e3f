// Long work on the server, with its progress and a way to cancel it.

import { get, post } from "./api.js";
import { button, byId, el, muted } from "./dom.js";

const POLL_SECONDS = 0.3;

export class Cancelled extends Error {}

/** Resolves to the job's result. */
export async function follow(job) {
  const [bar, stage] = [el("progress", { "aria-label": job.title }), muted()];
  const row = el("div", { class: "job" }, job.title, bar, stage, button("Cancel", () => post(`jobs/${job.id}/cancel`)));
  byId("jobs").append(row);
  try {
    while (job.state === "running") {
      const { done, total, stage: doing } = job.progress ?? {};
      stage.textContent = total > 1 ? `${doing} ${done}/${total}` : doing || "Waiting";
      if (total > 1) Object.assign(bar, { max: total, value: done });
      else bar.removeAttribute("value");
      job = await get(`jobs/${job.id}`, { wait: POLL_SECONDS });
    }
  } finally {
    row.remove();
  }
  if (job.state === "cancelled") throw new Cancelled(`${job.title}: cancelled`);
  if (job.state === "failed") throw new Error(`${job.title}: ${job.message}`);
  return job.result;
}

export const run = async (path, body, parameters) => follow(await post(path, body, parameters));

/** Jobs that another page started. A page that shows their results listens for "job-done". */
export async function followRunning() {
  const { items } = await get("jobs", { state: "running" });
  await Promise.all(items.map((job) => follow(job).then(() => dispatchEvent(new Event("job-done")))));
}

/** The result of the newest finished job of a kind, with its time; or null. */
export async function lastResult(kind) {
  const [job] = (await get("jobs", { kind, state: "done", limit: 1 })).items;
  return job ? get(`jobs/${job.id}`) : null;
}

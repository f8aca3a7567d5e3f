// Keeps a page true to what an import in another tab, or by another person, has changed.

import { get } from "./api.js";

const RECENT_JOBS = 20;
const tabs = new BroadcastChannel("fluxmark-imports");

/** Tells this browser's other tabs at once. Anyone else's pages look when they are next used. */
export const announceImport = () => tabs.postMessage(null);

/** @returns {Promise<{id: number, kind: string}[]>} */
async function finishedImports() {
  const { items } = await get("jobs", { state: "done", limit: RECENT_JOBS });
  return items.filter((/** @type {{kind: string}} */ { kind }) => kind.endsWith(".import"));
}

export async function watchImports() {
  if (document.getElementById("preview")) return; // the import page shows nothing that is stored
  const seen = new Set((await finishedImports()).map(({ id }) => id));

  async function look() {
    for (const { id, kind } of await finishedImports()) {
      if (seen.has(id)) continue;
      seen.add(id);
      /** @type {{status: string, id: number}[]} */
      const outcomes = (await get(`jobs/${id}`)).result.items;
      if (outcomes.some((outcome) => outcome.status === "updated" && mayShow(kind.split(".")[0], outcome.id))) location.reload();
    }
  }
  const quietly = () => look().catch(() => {}); // the page's own requests report a lost server
  tabs.addEventListener("message", quietly);
  addEventListener("focus", quietly);
}

/**
 * The page of one plot or shot shows only that one, and the domain's other pages may show any.
 * @param {string} domain
 * @param {number} id
 */
function mayShow(domain, id) {
  const path = location.pathname.slice(new URL(document.baseURI).pathname.length);
  const shown = path.match(/^(?:orbits\/plots|shots)\/(\d+)$/);
  return path.startsWith(domain) && (!shown || Number(shown[1]) === id);
}

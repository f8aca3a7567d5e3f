// Reviewers and their tokens, and how well they agree.

import { get, getAll, post } from "../core/api.js";
import { isOwner } from "../core/context.js";
import { button, byId, el, fill, muted, onSubmit, table } from "../core/dom.js";
import { chip, count, fixed, moment } from "../core/format.js";
import { ask } from "../core/notices.js";

async function showAgreement(domain) {
  const { overall, pairs } = await get(`${domain}/agreement`);
  if (!overall.items) return fill(byId(domain), muted("Nobody has given a blind second opinion yet."));
  const names = Object.keys(overall.kappa_by_class);
  const row = (name, { items, kappa, kappa_by_class: byClass }) => [name, count(items), fixed(kappa, 2), ...names.map((each) => fixed(byClass[each], 2))];
  const rows = [row("Everyone", overall), ...pairs.map((pair) => row(pair.reviewers.join(" and "), pair))];
  fill(byId(domain), table(["Pair", "Items", "All", ...names.map(chip)], rows, "Cohen's κ: 1 is full agreement, 0 is chance"));
}

async function revoke(name) {
  const question = el("p", {}, `${name}'s token stops working at once. Their labels stay.`);
  if ((await ask("Revoke this token?", question, ["Cancel", "Revoke"])) !== "Revoke") return;
  await post("reviewers/revoke", { name });
  await showReviewers();
}

async function showReviewers() {
  const reviewers = await getAll("reviewers");
  const row = ({ name, role, created, revoked }) => [name, role, moment(created), revoked ? "revoked" : isOwner ? button("Revoke", () => revoke(name)) : "in use"];
  fill(byId("reviewers"), reviewers.length ? table(["Name", "Role", "Added", "Token"], reviewers.map(row)) : muted("Only the owner so far, who needs no set-up."));
}

onSubmit(byId("invite"), async (values) => {
  const { name, token } = await post("reviewers", values);
  byId("invite").reset();
  showReviewers();
  const address = el("input", { value: `${document.baseURI}?token=${token}`, readOnly: true, size: 80, "aria-label": "Link", onfocus: () => address.select() });
  await ask(`The link for ${name}`, el("div", { class: "stack" }, address, muted("Copy it now: only its hash is stored.")), ["Done"]);
});
await Promise.all([showAgreement("orbits"), showAgreement("shots"), showReviewers()]);

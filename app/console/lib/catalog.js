// The server's models, and the field that chooses one.

import { answerTo } from "./api.js";
import { bullets, disclosure, element, hint, refill } from "./dom.js";
import { choiceField } from "./fields.js";

export async function listModels() {
  return (await answerTo({ path: "v1/models" })).models;
}

/** With its version, so that a download or a copied request gives the numbers on show. */
export function reference({ name, version }) {
  return `${name}@${version}`;
}

export function modelPath(card, operation) {
  return `v1/${card.task}/${reference(card)}/${operation}`;
}

/** Starts at the shipped model, which the examples are made for. `describe(card)` fills in its summary. */
export async function modelField(task) {
  const entries = (await listModels()).filter((entry) => entry.task === task && entry.version);
  const options = entries.flatMap(({ name, version, versions }) =>
    [version, ...versions.filter((other) => other < version).reverse()].map((each) => [
      reference({ name, version: each }),
      versions.length > 1 ? `${name}, version ${each}` : name,
    ]),
  );
  const shipped = entries.find((entry) => entry.shipped);
  const made = choiceField({ name: "model", options, value: shipped && reference(shipped), layout: "wide" });
  const about = made.appendChild(element("div", { class: "about" }));

  function describe(card) {
    const link = element("a", { href: `#models/${task}/${reference(card)}` }, "Model card");
    refill(
      about,
      hint(card.summary.replace(/\.?$/, ". "), link),
      card.limits.length > 0 && disclosure("Limits", bullets(card.limits)),
    );
  }

  return Object.assign(made, {
    task,
    describe,
    runsAtOnce: true,
    isShipped: (card) => card.name === shipped?.name,
  });
}

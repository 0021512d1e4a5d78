// What leaves the page with the user: an answer as CSV, and its request as curl and Python.

import { hasFiles, send } from "./api.js";
import { disclosure, element, hint, refill, save } from "./dom.js";
import { apiKey } from "./key.js";
import { curl, python } from "./snippets.js";

export class Takeaway {
  #buttons = element("div", { class: "actions" });
  #code = element("div");
  #status = element("p", { class: "hint", role: "status" });
  element = element(
    "div",
    { class: "takeaway" },
    this.#buttons,
    this.#status,
    disclosure("Request as curl and Python", this.#code),
  );

  /** Each request's `tables` are { title, file }, with `only` for an inner table or `fields` to ask with. */
  offer(requests) {
    const all = Object.values(requests);
    const needsKey = apiKey() !== null;
    this.#status.textContent = "";
    refill(
      this.#buttons,
      all.map((request) => request.tables.map((table) => this.#button(request, table))),
    );
    refill(
      this.#code,
      all.some(hasFiles) && hint("Run these in the folder that holds the files."),
      needsKey && hint("They read the key from DOGBONE_API_KEY."),
      all.map((request) =>
        element(
          "div",
          { class: "figures" },
          this.#snippet("curl", curl(request, needsKey)),
          this.#snippet("Python", python(request, needsKey)),
        ),
      ),
    );
  }

  #button(request, { title, file, fields, only }) {
    const asked = { ...request, query: { format: "csv", ...(only && { only }) } };
    if (fields) asked.fields = fields;
    const download = async () => {
      this.#status.textContent = `Fetching ${file}…`;
      try {
        save(await (await send(asked)).blob(), file);
        this.#status.textContent = `Saved ${file}`;
      } catch (error) {
        this.#status.textContent = `Not saved: ${error.message}`;
      }
    };
    return element("button", { type: "button", class: "download", onclick: download }, `${title} as CSV`);
  }

  #snippet(language, text) {
    const code = element("pre", { tabindex: 0, role: "group", "aria-label": language }, text);
    const copy = () => {
      getSelection().selectAllChildren(code);
      // navigator.clipboard is withheld from a page that a lab's network serves over plain HTTP.
      this.#status.textContent = document.execCommand("copy") ? `Copied the ${language} request` : "";
    };
    const button = element(
      "button",
      { type: "button", class: "text", "aria-label": `Copy ${language}`, onclick: copy },
      "Copy",
    );
    return element("div", { class: "snippet" }, element("div", { class: "bar" }, language, button), code);
  }
}

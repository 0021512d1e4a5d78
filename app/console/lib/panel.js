// A form beside its answer. Whatever is on show belongs to the inputs on show, or is marked as older.

import { answerTo, Refusal } from "./api.js";
import { element, hint, newId, refill } from "./dom.js";
import { isExample } from "./files.js";
import { fieldsOf, showProblems, valuesOf } from "./form.js";
import { sourceBadges, withRemarks } from "./results.js";
import { Takeaway } from "./takeaway.js";

/**
 * A job has:
 * - title, lead and action: the heading, a sentence under it, and the text of the button;
 * - live: whether every change asks anew, rather than the button;
 * - model: a model field, if it needs a model;
 * - fields(card): the rest of the form, asked for again when the model changes;
 * - requests(values, card): what to ask, by name;
 * - show(answers, { values, card, signal }): the elements that show the answers.
 * It may have `onClear()`, which is called when a refusal takes the answer away.
 */
export class Panel {
  #job;
  #card;
  #asking;
  #typed = new Map();
  #fields = element("div", { class: "fields" });
  #status = element("span", { class: "status", role: "status" });
  #badges = element("span", { class: "badges" });
  #answer = element("div", { class: "answer" });
  #takeaway = new Takeaway();

  constructor(job) {
    this.#job = job;
    const id = newId();
    const button = element("button", { class: "primary" }, job.action);
    this.form = element("form", { novalidate: true }, job.model, this.#fields, button);
    this.form.addEventListener("submit", (event) => this.#submit(event));
    this.form.addEventListener("input", (event) => this.#edit(event, false));
    this.form.addEventListener("change", (event) => this.#edit(event, true));
    const bar = element("div", { class: "bar" }, this.#badges, this.#status);
    this.element = element(
      "section",
      { class: "panel", "aria-labelledby": id },
      element("header", {}, element("h2", { id }, job.title), hint(job.lead)),
      this.form,
      element("div", { class: "result" }, bar, this.#answer, this.#takeaway.element),
    );
    if (!job.model) refill(this.#fields, job.fields());
  }

  /** Lays the form out anew for the next run, keeping what was typed. */
  refresh() {
    this.#card = undefined;
  }

  /** Resolves to whether the answer was shown. */
  async run() {
    const signal = this.#supersede("working", "Working…");
    const started = performance.now();
    try {
      const card = await this.#chosenCard(signal);
      const { model, ...values } = valuesOf(this.form);
      const requests = this.#job.requests(values, card);
      const pending = Object.entries(requests).map(async ([name, request]) => [
        name,
        await answerTo(request, signal),
      ]);
      const answers = Object.fromEntries(await Promise.all(pending));
      signal.throwIfAborted();
      const shown = await this.#job.show(answers, { values, card, signal });
      signal.throwIfAborted();
      showProblems(this.form, []);
      refill(this.#badges, sourceBadges(Object.values(answers), Object.values(values).some(isExample)));
      refill(this.#answer, withRemarks(Object.values(answers), shown));
      this.#takeaway.offer(requests);
      this.#enter("answered", `Answered in ${((performance.now() - started) / 1000).toFixed(2)} s`);
      return true;
    } catch (error) {
      if (!signal.aborted) this.#refuse(error);
      return false;
    }
  }

  #supersede(state, status) {
    this.#asking?.abort();
    this.#asking = new AbortController();
    this.#enter(state, status);
    return this.#asking.signal;
  }

  #enter(state, status) {
    this.element.dataset.state = state;
    this.#status.textContent = status;
    this.#takeaway.element.inert = state !== "answered";
  }

  #refuse(error) {
    this.#supersede("refused", `No answer. ${error.message}`);
    const unplaced = error instanceof Refusal ? showProblems(this.form, error.problems) : [error];
    const texts = unplaced.map(({ field, message }) => (field ? `${field}: ${message}` : message));
    const said = texts.length ? [...new Set(texts)] : ["No answer: see the marked fields."];
    refill(this.#badges);
    refill(
      this.#answer,
      element(
        "div",
        { class: "placeholder" },
        said.map((text) => element("p", {}, text)),
      ),
    );
    this.#job.onClear?.();
    if (!(error instanceof Refusal)) reportError(error);
  }

  async #chosenCard(signal) {
    const { model, fields } = this.#job;
    if (!model) return undefined;
    if (!model.read()) throw new Refusal("The server has no usable model for this task.");
    const path = `v1/${model.task}/${model.read()}`;
    if (this.#card?.path !== path) {
      const card = await answerTo({ path }, signal);
      signal.throwIfAborted();
      this.#card = { ...card, path, shipped: model.isShipped(card) };
      model.describe(card);
      const kept = new Set(fieldsOf(this.#fields));
      refill(this.#fields, fields(this.#card));
      for (const field of fieldsOf(this.#fields)) {
        const { name } = field.dataset;
        if (this.#typed.has(name) && !kept.has(field)) field.write(this.#typed.get(name));
      }
    }
    return this.#card;
  }

  #edit({ target }, committed) {
    const field = target.closest(".field");
    if (!field || (!committed && target.type === "file")) return;
    this.#typed.set(field.dataset.name, field.read());
    if (committed ? this.#job.live || field.runsAtOnce : target.type === "range") this.run();
    else if (!committed || this.element.dataset.state === "answered") {
      this.#supersede("edited", `The inputs have changed: press ${this.#job.action}.`);
    }
  }

  async #submit(event) {
    event.preventDefault();
    if (!(await this.run())) this.form.querySelector("[aria-invalid]")?.focus();
  }
}

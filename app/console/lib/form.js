// A form's values, and the problems shown beside its fields.

import { element, refill } from "./dom.js";

const MOST_PROBLEMS = 3;

export function fieldsOf(form) {
  return [...form.querySelectorAll(".field")];
}

export function valuesOf(form) {
  const pairs = fieldsOf(form).map((field) => [field.dataset.name, field.read()]);
  return Object.fromEntries(pairs.filter(([, value]) => value !== undefined));
}

export function pick(values, names) {
  return Object.fromEntries(Object.entries(values).filter(([name]) => names.includes(name)));
}

/** Replaces the problems on show, and returns those that have no field to stand beside. */
export function showProblems(form, problems) {
  const fields = fieldsOf(form);
  const owners = problems.map((problem) => ownerOf(problem.field, fields));
  for (const field of fields) {
    const own = problems.filter((_, index) => owners[index] === field);
    const isFile = field.querySelector("[type=file]") !== null;
    // Outside a file the rows are the console's own doing, and one problem says it for all.
    const shown = own.slice(0, isFile ? MOST_PROBLEMS : 1);
    refill(
      field.querySelector(".problem"),
      shown.map((problem) => sentence(problem, field, isFile)),
    );
    for (const control of field.querySelectorAll("input, select, textarea")) {
      control.ariaInvalid = own.length ? "true" : null;
    }
    const fold = isFile ? form.querySelector(".reading-options") : field.closest("details");
    if (own.length && fold) fold.open = true;
  }
  return problems.filter((_, index) => !owners[index]);
}

/** A name that is no field of the form is a column of its file, if it has one. */
function ownerOf(name, fields) {
  const covers = (own) => name === own || name.startsWith(`${own}.`);
  return (
    fields.find((field) => covers(field.dataset.name)) ??
    fields.find((field) => field.answersFor.some(covers)) ??
    fields.find((field) => name && field.dataset.name === "file")
  );
}

function sentence({ field: name, row, message }, field, withRow) {
  const place = [!name.startsWith(field.dataset.name) && name, withRow && row && `row ${row}`].filter(
    Boolean,
  );
  const text = message.replace(" (extrapolate=true answers anyway)", "");
  return element(
    "p",
    {},
    place.length ? `${place.join(", ")}: ${text}` : text.charAt(0).toUpperCase() + text.slice(1),
  );
}

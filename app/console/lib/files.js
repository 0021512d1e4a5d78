// Fields for a lab's files. The browser never opens a file: it goes to the server as it is.

import { send } from "./api.js";
import { disclosure, element, hint, refill, save } from "./dom.js";
import { choiceField, field, numberField, textField } from "./fields.js";
import { formatted } from "./numbers.js";
import { badge } from "./results.js";

export const READING_OPTIONS = ["column", "sheet", "header_row", "separator", "decimal"];
const examples = new WeakSet();

export async function exampleFile(name) {
  const file = new File([await (await send({ path: `console/examples/${name}` })).blob()], name);
  examples.add(file);
  return file;
}

export function isExample(file) {
  return examples.has(file);
}

/** `spec.onChoose` is called when the user brings another file. */
export function fileField(spec) {
  let file;
  const input = element("input", { type: "file", class: "unseen" });
  const chosen = element("div", { class: "chosen" });
  const prompt = element(
    "div",
    { class: "prompt", onclick: () => input.click() },
    "Drop a file here, or ",
    element("u", {}, "choose one"),
  );
  const zone = element("div", { class: "drop" }, input, prompt, chosen);

  function write(value) {
    file = value;
    refill(
      chosen,
      file && [
        element("span", { class: "file-name" }, file.name),
        isExample(file) ? badge("simulated", "Simulated example") : hint(size(file)),
        isExample(file) && textButton("Save", `Save ${file.name}`, () => save(file, file.name)),
        spec.optional && textButton("Remove", `Remove ${file.name}`, () => choose(undefined)),
      ],
    );
  }

  function choose(value) {
    write(value);
    spec.onChoose?.();
    if (!value) input.focus();
    zone.dispatchEvent(new Event("change", { bubbles: true }));
  }

  input.addEventListener("change", (event) => {
    event.stopPropagation();
    if (input.files.length) choose(input.files[0]);
    input.value = ""; // So that a file can be chosen again after it was edited.
  });
  zone.addEventListener("dragover", () => zone.classList.add("over"));
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", ({ dataTransfer }) => {
    zone.classList.remove("over");
    if (dataTransfer.files.length) choose(dataTransfer.files[0]);
  });
  return field({ ...spec, layout: "wide" }, zone, { read: () => file, write, runsAtOnce: true });
}

function textButton(text, label, onclick) {
  return element("button", { type: "button", class: "text", "aria-label": label, onclick }, text);
}

function size({ size: bytes }) {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${formatted(bytes / 1e6, 3)} MB`;
}

/** What settles an ambiguous file. The form opens it when a file is refused. */
export function readingOptions(spec) {
  const blank = "Detect";
  const options = disclosure(
    "Reading options",
    columnsField(spec("column")),
    textField(spec("sheet", { placeholder: blank })),
    numberField(spec("header_row", { placeholder: blank })),
    choiceField({ name: "separator", choices: ["comma", "semicolon", "tab", "space", "bar"], blank }),
    choiceField({ name: "decimal", title: "Decimal mark", choices: ["point", "comma"], blank }),
  );
  options.classList.add("reading-options");
  return options;
}

/** What was said of one file must not silently hold for the next. */
export function clearFields(...parts) {
  for (const part of parts) {
    for (const each of part.matches(".field") ? [part] : part.querySelectorAll(".field"))
      each.write(undefined);
  }
}

function columnsField(spec) {
  const input = element("textarea", { rows: 2, spellcheck: "false" });
  const help = "FIELD=HEADER, one a line. The field carries the column's unit, as force_kn=Load.";
  return field({ ...spec, title: "Columns", help, layout: "wide" }, input, {
    read() {
      // Error messages spell the option as a query string does, and people paste from them.
      const lines = input.value.split("\n").map((line) => line.trim().replace(/^column=/, ""));
      return lines.some(Boolean) ? lines.filter(Boolean) : undefined;
    },
    write: (value = []) => (input.value = value.join("\n")),
  });
}

// The public API. A request is { path, fields, query }: a GET without fields, a form if one of them is a
// File, and JSON otherwise.

import { apiKey, replaceKey } from "./key.js";

/** `problems` are { field, row, message }, as in the API's errors. */
export class Refusal extends Error {
  constructor(message, problems = [{ field: "", row: 0, message }]) {
    super(message);
    this.problems = problems;
  }
}

export function address({ path, query }) {
  return new URL(query ? `${path}?${new URLSearchParams(query)}` : path, document.baseURI).href;
}

export function hasFiles({ fields = {} }) {
  return Object.values(fields).some((value) => value instanceof File);
}

/** The parts of a form: a list repeats its name. */
export function formParts({ fields }) {
  return Object.entries(fields).flatMap(([name, value]) =>
    [value].flat().map((item) => [name, item instanceof File ? item : String(item)]),
  );
}

function body(request) {
  if (!hasFiles(request)) return JSON.stringify(request.fields);
  const form = new FormData();
  for (const [name, value] of formParts(request)) form.append(name, value);
  return form;
}

export async function send(request, signal) {
  const key = apiKey();
  const headers = key === null ? {} : { Authorization: `Bearer ${key}` };
  const posted = request.fields && { method: "POST", body: body(request) };
  const response = await fetch(address(request), { headers, signal, ...posted }).catch(() => {
    const also = hasFiles(request) ? ", or a file has changed since it was chosen" : "";
    throw new Refusal(`The server cannot be reached${also}.`);
  });
  if (response.ok) return response;
  if (response.status === 401) {
    if (await replaceKey(key)) return send(request, signal);
    throw new Refusal("This server answers only with its API key.");
  }
  if (response.headers.get("Content-Type") !== "application/problem+json") {
    throw new Refusal(`The server answered with status ${response.status}.`);
  }
  const { detail, errors } = await response.json();
  throw new Refusal(detail, errors);
}

export async function answerTo(request, signal) {
  return (await send(request, signal)).json();
}

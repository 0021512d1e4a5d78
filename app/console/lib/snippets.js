// A request as a shell command and as a Python script. Neither holds the API key.

import { address, formParts, hasFiles } from "./api.js";

const KEY_VARIABLE = "DOGBONE_API_KEY";

export function curl(request, needsKey) {
  const lines = ["curl -sS --fail-with-body", quoted(address(request))];
  if (needsKey) lines.push(`-H "Authorization: Bearer $${KEY_VARIABLE}"`);
  if (hasFiles(request)) lines.push(...formParts(request).map(curlPart));
  else if (request.fields) {
    lines.push(
      "-H 'Content-Type: application/json'",
      `-d ${quoted(laidOut(request.fields, JSON.stringify))}`,
    );
  }
  return lines.join(" \\\n  ");
}

/** -F would take a leading @ or < in a text for a file, a ; or , in a name for its end, and - for stdin. */
function curlPart([name, value]) {
  if (!(value instanceof File)) return `--form-string ${quoted(`${name}=${value}`)}`;
  const path = /^\w[\w.-]*$/.test(value.name) ? value.name : `"./${value.name.replace(/["\\]/g, "\\$&")}"`;
  return `-F ${quoted(`${name}=@${path}`)}`;
}

function quoted(text) {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

export function python(request, needsKey) {
  const entries = Object.entries(request.fields ?? {});
  const part = (keyword, pairs) =>
    pairs.length && `${keyword}=${laidOut(Object.fromEntries(pairs), literal, "    ")}`;
  const parts = [
    literal(address(request)),
    needsKey && `headers={"Authorization": "Bearer " + os.environ["${KEY_VARIABLE}"]}`,
    part(
      "files",
      entries.filter(([, value]) => value instanceof File),
    ),
    part(
      hasFiles(request) ? "data" : "json",
      entries.filter(([, value]) => !(value instanceof File)),
    ),
  ];
  return [
    ...(needsKey ? ["import os"] : []),
    "import requests",
    "",
    `response = requests.${request.fields ? "post" : "get"}(`,
    ...parts.filter(Boolean).map((text) => `    ${text},`),
    ")",
    "print(response.text)",
  ].join("\n");
}

/** A JSON string or number is a Python one too. */
function literal(value) {
  if (value instanceof File) return `open(${literal(value.name)}, "rb")`;
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value !== "object") return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  return `{${Object.entries(value)
    .map(([name, item]) => `${literal(name)}: ${literal(item)}`)
    .join(", ")}}`;
}

/** A line for each field. */
function laidOut(fields, write, indent = "  ") {
  const lines = Object.entries(fields).map(
    ([name, value]) => `${indent.repeat(2)}${write(name)}: ${write(value)}`,
  );
  return `{\n${lines.join(",\n")}\n${indent}}`;
}

// The API key: asked for when the server wants it, and kept for this tab alone.

const STORED_AS = "dogbone-api-key";
let asking = null;

export function apiKey() {
  return sessionStorage.getItem(STORED_AS);
}

/** Resolves to whether there is another key to try. Requests that fail together share one question. */
export async function replaceKey(refused) {
  if (apiKey() !== refused) return true;
  asking ??= ask(refused).finally(() => (asking = null));
  return asking;
}

async function ask(refused) {
  const dialog = document.getElementById("key");
  const input = document.getElementById("key-value");
  sessionStorage.removeItem(STORED_AS);
  document.getElementById("key-problem").textContent = refused ? "The server refused that key." : "";
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((closed) => dialog.addEventListener("close", closed, { once: true }));
  const given = dialog.returnValue === "use";
  if (given) sessionStorage.setItem(STORED_AS, input.value.trim());
  input.value = "";
  return given;
}

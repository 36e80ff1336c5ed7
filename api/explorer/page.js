// What both tabs share. Text enters the page only as textContent.

const byId = (id) => document.getElementById(id);
const say = (id, text) => (byId(id).textContent = text);
const spell = (value) => (Array.isArray(value) ? `[${value.map(spell).join(", ")}]` : `${value}`);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function showFields(id, entries) {
  const field = ([name, value]) =>
    element("div", {}, element("dt", { textContent: name }), element("dd", { textContent: spell(value) }));
  byId(id).replaceChildren(...entries.map(field));
}

// With no blob, it hides the image.
function showImage(id, blob) {
  const image = byId(id);
  URL.revokeObjectURL(image.src);
  image.hidden = !blob;
  if (blob) image.src = URL.createObjectURL(blob);
}

// Makes a task that cancels its own last run, so that a late reply never replaces a newer one.
function newestOnly(errorId, task) {
  let last;
  return async (...rest) => {
    last?.abort();
    const { signal } = (last = new AbortController());
    try {
      await task(signal, ...rest);
      if (!signal.aborted) say(errorId, "");
    } catch (error) {
      if (!signal.aborted) say(errorId, error.message);
    }
  };
}

function spellBytes(bytes) {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
  return `${+(bytes / 1024 ** power).toFixed(1)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

async function showStatus() {
  const status = await ask({ path: "v1/status" });
  const memory = `${spellBytes(status.memory_used)} of ${spellBytes(status.memory_limit)}`;
  say("status", `version ${status.version} · memory ${memory}`);
}

// Each tab refreshes itself when it gets the event "shown".
function showTab() {
  const name = location.hash === "#arrays" ? "arrays" : "layouts";
  for (const tab of document.querySelectorAll("main")) tab.hidden = tab.id !== `${name}-tab`;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}`;
  byId(`${name}-tab`).dispatchEvent(new Event("shown"));
  showStatus().catch(() => say("status", ""));
}

addEventListener("hashchange", showTab);
addEventListener("DOMContentLoaded", showTab);
addEventListener("submit", (event) => event.preventDefault());

addEventListener("unauthorized", () => {
  say("login-error", storedToken() ? "That is not its token." : "");
  byId("login").hidden = false;
  byId("token").focus();
});

byId("login").onsubmit = () => {
  sessionStorage.setItem("token", byId("token").value.trim());
  byId("login").reset();
  byId("login").hidden = true;
  showTab();
};

// navigator.clipboard is missing on plain HTTP, which is how a daemon is often reached.
for (const button of document.querySelectorAll(".command button")) {
  button.onclick = () => {
    getSelection().selectAllChildren(button.previousElementSibling);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  };
}


// Calls to the daemon. A call is {method?, path, query?, body?, file?, output?}, so that the same
// description can be sent, and shown as a curl command.

const storedToken = () => sessionStorage.getItem("token");

// Commas and colons are harmless, and a slice is easier to read with them.
const escapeComponent = (text) => encodeURIComponent(text).replace(/%2C|%3A/g, decodeURIComponent);

function pathOf(collection, name) {
  if (name === "." || name === "..") throw new Error(`a browser cannot ask for the name "${name}"`);
  return `v1/${collection}/${escapeComponent(name)}`;
}

function urlOf({ path, query = {} }) {
  const pairs = Object.entries(query).filter(([, value]) => value);
  const search = pairs.map(([key, value]) => `${key}=${escapeComponent(value)}`).join("&");
  return new URL(search ? `${path}?${search}` : path, location.href).href;
}

const shellWord = (word) => (/^[\w./:,-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

// The token stays off the screen and the clipboard: the command takes it from the environment.
function curlOf(call) {
  const words = [urlOf(call)];
  if (call.body) words.push("-d", JSON.stringify(call.body));
  if (call.file) words.push("-g", "-T", `./${call.file.name}`);
  if (call.output) words.push("-o", call.output);
  const header = storedToken() ? ' -H "Authorization: Bearer $TENSORD_TOKEN"' : "";
  return `curl -s${header} ${words.map(shellWord).join(" ")}`;
}

const tokenHeaders = () => (storedToken() ? { Authorization: `Bearer ${storedToken()}` } : {});

// A number that JavaScript would round stays as it was written.
const parseExactly = (json) =>
  JSON.parse(json, (_, value, context) =>
    typeof value === "number" && !Number.isSafeInteger(value) ? (context?.source ?? value) : value);

function refusal(status, body) {
  if (status === 401) dispatchEvent(new Event("unauthorized"));
  const detail = body.startsWith("{") ? JSON.parse(body).detail : `the reply was HTTP ${status}`;
  return Object.assign(new Error(detail), { status });
}

async function send(call, signal) {
  const reply = await fetch(urlOf(call), {
    method: call.method ?? (call.body ? "POST" : "GET"),
    body: JSON.stringify(call.body),
    headers: tokenHeaders(),
    cache: "no-store",
    signal,
  });
  if (!reply.ok) throw refusal(reply.status, await reply.text());
  return reply;
}

const ask = async (call, signal) => parseExactly(await (await send(call, signal)).text());

// fetch cannot tell how much of a body has gone.
const sendFile = (call, headers, onProgress) =>
  new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("PUT", urlOf(call));
    for (const header of Object.entries({ ...headers, ...tokenHeaders() }))
      request.setRequestHeader(...header);
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onload = () =>
      request.status < 300 ? resolve() : reject(refusal(request.status, request.responseText));
    request.onerror = () => reject(new Error("the upload was cut off; the curl command shows why"));
    request.send(call.file);
  });


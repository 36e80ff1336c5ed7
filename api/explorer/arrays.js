// The arrays tab: the listing, a picture of one view, and uploads.

const PAGE_LENGTH = 100;
const LONGEST_SIDE = 1024; // of the view that is first shown
const MOST_VALUES = 256; // a view this small is also shown as numbers
const FRAME = { width: 720, height: 420 }; // a small picture is enlarged to this

let chosenName;

function listEntry(array) {
  const ariaCurrent = array.name === chosenName;
  return element("button", { name: array.name, ariaCurrent, onclick: () => choose(array) },
    element("span", { textContent: array.name }),
    element("small", { textContent: `${array.dtype} ${spell(array.shape)}` }));
}

const refreshList = newestOnly("list-error", async (signal, after) => {
  const query = { prefix: byId("prefix").value, limit: PAGE_LENGTH, after };
  const { arrays, next } = await ask({ path: "v1/arrays", query }, signal);
  byId("names")[after ? "append" : "replaceChildren"](...arrays.map(listEntry));
  Object.assign(byId("more"), { hidden: next === null, onclick: () => refreshList(next) });
});

// A slice that makes a picture of modest size from any array.
function firstSlice({ shape, dtype }) {
  const thinned = (size) => (size > LONGEST_SIDE ? `::${Math.ceil(size / LONGEST_SIDE)}` : ":");
  const isColour = dtype === "uint8" && shape.length >= 3 && shape.at(-1) === 3;
  const leading = shape.length - (isColour ? 3 : 2);
  const axes = shape.map((size, axis) => (axis < leading ? "0" : thinned(size)));
  return [...Array(Math.max(-leading, 0)).fill("None"), ...axes].join(", ");
}

function choose(array) {
  const { name, version, zarr, bytes, ...fields } = array;
  chosenName = name;
  for (const entry of byId("names").children) entry.ariaCurrent = entry.name === name;
  say("array-name", name);
  showFields("description", Object.entries({ ...fields, size: spellBytes(bytes ?? 0) }));
  byId("view").reset();
  byId("view").hidden = false;
  byId("view").elements.slice.value = firstSlice(array);
  refreshView();
}

// The daemon paints the legend too, so that the colours are kept in one place.
async function showLegend(range, signal) {
  if (!byId("ramp").src) {
    const call = { path: "v1/convert", query: { format: "png" }, body: [[...Array(160).keys()]] };
    showImage("ramp", await (await send(call, signal)).blob());
  }
  const [lowest, highest] = range.split(",").map((value) => +Number(value).toPrecision(6));
  say("lowest", lowest);
  say("highest", highest);
}

function spellRows(rows) {
  const cells = rows.map((row) => row.map(spell));
  const width = Math.max(...cells.flat().map((cell) => cell.length));
  return cells.map((row) => row.map((cell) => cell.padStart(width)).join("  ")).join("\n");
}

async function fetchView(call, signal) {
  const reply = await send(call, signal);
  const picture = await reply.blob();
  const { width, height } = await createImageBitmap(picture);
  const range = reply.headers.get("Tensor-Range");
  if (range) await showLegend(range, signal);
  const asJson = { ...call, query: { ...call.query, format: "json" } };
  const rows = width * height <= MOST_VALUES ? (await ask(asJson, signal)).data : [];
  return { picture, width, height, range, rows };
}

function showView({ picture, width = 1, height = 1, range, rows = [] }) {
  const zoom = Math.min(FRAME.width / width, FRAME.height / height, 48);
  showImage("heat-map", picture);
  byId("heat-map").width = Math.max(width * zoom, 24);
  byId("heat-map").height = Math.max(height * zoom, 24);
  byId("legend").hidden = !range;
  say("values", spellRows(rows));
}

const refreshView = newestOnly("view-error", async (signal) => {
  let view = {};
  try {
    const query = { ...Object.fromEntries(new FormData(byId("view"))), format: "png" };
    const call = { path: `${pathOf("arrays", chosenName)}/data`, query, output: "view.png" };
    say("view-curl", curlOf(call));
    view = await fetchView(call, signal);
  } finally {
    if (!signal.aborted) showView(view);
  }
});

async function isTaken(path, signal) {
  try {
    await send({ method: "HEAD", path }, signal);
    return true;
  } catch (error) {
    if (error.status === 404) return false;
    throw error;
  }
}

// A checkpoint becomes a group, and any other file an array. Each is named after its file.
const upload = newestOnly("upload-error", async (signal, file) => {
  const name = file.name.replace(/(.)\.[^.]*$/, "$1");
  const isGroup = /\.(safetensors|npz)$/i.test(file.name);
  const call = { path: pathOf(isGroup ? "groups" : "arrays", name), file };
  const replaces = await isTaken(call.path, signal);
  if (replaces && !confirm(`Replace "${name}"?`)) return;
  say("upload-curl", curlOf(call));
  const progress = Object.assign(byId("progress"), { hidden: false, value: 0 });
  await sendFile(call, replaces ? {} : { "If-None-Match": "*" }, (part) => (progress.value = part));
  byId("prefix").value = isGroup ? `${name}:` : "";
  await Promise.all([refreshList(), showStatus()]);
  if (isGroup) byId("names").firstChild?.click();
  else choose(await ask({ path: call.path }, signal));
});

async function uploadEach(files) {
  location.hash = "#arrays";
  for (const file of [...files]) {
    await upload(file);
    if (byId("upload-error").textContent) break;
  }
  byId("file").value = "";
}

// A file may be dropped anywhere: a near miss would make the browser leave the page.
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").classList.toggle("armed", type === "dragover");
    if (type === "drop") uploadEach(event.dataTransfer.files);
  });
}

byId("file").onchange = () => uploadEach(byId("file").files);
byId("prefix").oninput = () => refreshList();
byId("view").oninput = () => refreshView();
byId("arrays-tab").addEventListener("shown", () => {
  refreshList();
  if (chosenName) refreshView();
});

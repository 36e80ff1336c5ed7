// The layouts tab: a form becomes the body of validate and draw.

// Splits at the commas that no bracket holds, as in "min(N, 4), 8". Outer [ ] are optional.
function splitList(text) {
  const items = [""];
  let depth = 0;
  for (const character of text.trim().replace(/^\[(.*)\]$/, "$1")) {
    depth += (character === "(") - (character === ")");
    if (character === "," && depth === 0) items.push("");
    else items[items.length - 1] += character;
  }
  return items.map((item) => item.trim()).filter(Boolean);
}

const readText = (text) => text.trim();
const readSize = (text) => (/^\s*-?\d{1,15}\s*$/.test(text) ? Number(text) : text.trim());
const readSizes = (text) => splitList(text).map(readSize);

function readNamedSizes(text) {
  const pairs = splitList(text).map((pair) => pair.match(/^([^=]*)=?(.*)$/));
  return Object.fromEntries(pairs.map(([, name, size]) => [name.trim(), readSize(size)]));
}

// Each operation's example, and its fields in the order in which they are typed.
const OPERATIONS = new Map([
  ["transpose", ["1, 0", { axes: readSizes }]],
  ["slice", ["1:-1, ::-2, None", { index: readText }]],
  ["reshape", ["2, -1", { shape: readSizes }]],
  ["broadcast", ["3, 4, 6", { shape: readSizes }]],
  ["flip", ["0", { axis: readSize }]],
  ["squeeze", ["0", { axis: readSize }]],
  ["unsqueeze", ["0", { axis: readSize }]],
  ["newaxis", ["0", { axis: readSize }]],
  ["subview", ["1, 0; 2, 3; 1, 2", { origin: readSizes, shape: readSizes, steps: readSizes }]],
  ["as_strided", ["4, 3; 1, 1; 0", { shape: readSizes, strides: readSizes, offset: readSize }]],
  ["rearrange", ["a (b c) -> c a b; c=2", { pattern: readText, sizes: readNamedSizes }]],
  ["substitute", ["N=2*M", { symbols: readNamedSizes }]],
  ["coalesce", ["", {}]],
]);

// The daemon is the judge of a name that is not in the table.
function readOperation(line) {
  const [, op, rest] = line.match(/^\s*(\S+)(.*)$/);
  const fields = Object.entries(OPERATIONS.get(op.toLowerCase())?.[1] ?? {});
  const texts = rest.split(";");
  if (fields.length && texts.length > fields.length)
    throw new Error(`${op} takes only ${fields.map(([name]) => name).join("; ")}`);
  const typed = fields.flatMap(([name, read], i) => (texts[i]?.trim() ? [[name, read(texts[i])]] : []));
  return { op, ...Object.fromEntries(typed) };
}

function readLayoutForm() {
  const form = Object.fromEntries(new FormData(byId("layout")));
  const optional = (name, read) => (form[name].trim() ? read(form[name]) : undefined);
  return {
    layout: {
      shape: readSizes(form.shape),
      strides: optional("strides", readSizes),
      offset: optional("offset", readSize),
    },
    bindings: optional("bindings", readNamedSizes),
    given: optional("given", splitList),
    ops: optional("ops", (text) => text.split(/\r?\n/).filter(readText).map(readOperation)),
  };
}

function spellCollision({ indices, bindings = {} }) {
  const values = Object.entries(bindings).map((pair) => pair.join(" = ")).join(", ");
  return `Collision: ${indices.map(spell).join(" and ")} share an address${values && ` when ${values}`}`;
}

function showFacts({ layout, text, collision, ...facts }) {
  const isPredicate = ([name]) => /^(is|fits)_|row_major$/.test(name);
  const isStated = ([, value]) => value !== null && value.length !== 0;
  const mark = { true: "✓", false: "✗", null: "?" };
  const chip = ([name, truth]) => element("span", { className: truth, textContent: `${mark[truth]} ${name}` });
  const entries = Object.entries(facts);
  say("layout-text", text ?? "");
  say("collision", collision ? spellCollision(collision) : "");
  byId("predicates").replaceChildren(...entries.filter(isPredicate).map(chip));
  showFields("facts", entries.filter((entry) => !isPredicate(entry) && isStated(entry)));
}

// What is on show is cleared only on failure, so that typing does not make it flicker.
const refreshLayout = newestOnly("layout-error", async (signal) => {
  let facts = {}, drawing;
  try {
    const call = { path: "v1/layouts/validate", body: readLayoutForm() };
    say("layout-curl", curlOf(call));
    facts = await ask(call, signal);
    drawing = await (await send({ ...call, path: "v1/layouts/draw" }, signal)).blob();
  } finally {
    if (!signal.aborted) {
      showFacts(facts);
      showImage("drawing", drawing);
    }
  }
});

const EXAMPLES = {
  "Padded rows": { shape: "4, 6", strides: "8, 1", ops: "transpose\nslice 1:, ::-1" },
  Collision: { shape: "4, 5", strides: "4, 3" },
  Windows: { shape: "10", ops: "as_strided 4, 4; 2, 1" },
  Heads: { shape: "3, 8", ops: "rearrange s (h d) -> h s d; h=2" },
  Symbols: { shape: "M, N", strides: "LD, 1", bindings: "M=3, N=5, LD=7" },
};

function fillLayoutForm(example) {
  for (const field of byId("layout").querySelectorAll("[name]")) field.value = example[field.name] ?? "";
}

for (const [textContent, example] of Object.entries(EXAMPLES)) {
  const onclick = () => {
    fillLayoutForm(example);
    refreshLayout();
  };
  byId("examples").append(element("button", { type: "button", textContent, onclick }));
}
say("syntax", [...OPERATIONS].map(([op, [example]]) => `${op} ${example}`).join("\n"));
fillLayoutForm(Object.values(EXAMPLES)[0]);
byId("layout").oninput = () => refreshLayout();
byId("layouts-tab").addEventListener("shown", () => refreshLayout());


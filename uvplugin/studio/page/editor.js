// The intents files: mistakes as they are typed, and a save that never overwrites unseen changes.

import { button, byId, call, element, paragraphs, reportingTo } from "./common.js";

const PAUSE_MS = 500;
const LINE_REM = 1.5;
const MARGIN_REM = 0.5;
const LEVELS = { problem: "Problem", warning: "Warning", note: "Note" };
const box = byId("text");
let file = null; // its name, and its text and version as last loaded or saved
let timer = null;

const isEdited = () => file !== null && box.value !== file.text;
const status = (text) => (byId("file-status").textContent = text);

function goToLine(line) {
  const lines = box.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((count, text) => count + text.length + 1, 0);
  box.focus();
  box.setSelectionRange(start + (lines[line - 1] ?? "").search(/\S|$/), start + (lines[line - 1] ?? "").length);
  box.scrollTop = (box.scrollHeight * (line - 4)) / lines.length;
}

function numberLines(marked = new Set()) {
  const numbers = box.value.split("\n").map((_, at) => (marked.has(at + 1) ? element("mark", {}, `! ${at + 1}\n`) : `${at + 1}\n`));
  const all = new DocumentFragment();
  numbers.forEach((number) => all.append(number));
  byId("gutter").replaceChildren(all);
  const stripes = [...marked].map((line) => `linear-gradient(#fde3d0, #fde3d0) 0 ${MARGIN_REM + LINE_REM * (line - 1)}rem / 100% ${LINE_REM}rem no-repeat local`);
  box.style.background = stripes.join(", ");
  byId("gutter").scrollTop = box.scrollTop;
}

function showMistakes(mistakes) {
  const items = mistakes.map(({ line, text }) => element("li", {}, ...(line ? [button(`Line ${line}`, () => goToLine(line))] : []), text));
  if (byId("mistakes").textContent !== items.map((item) => item.textContent).join("")) byId("mistakes").replaceChildren(...items);
  box.ariaInvalid = String(mistakes.some((mistake) => mistake.is_new));
  numberLines(new Set(mistakes.map((mistake) => mistake.line).filter(Boolean)));
}

async function findMistakes() {
  const draft = { name: file.name, text: box.value };
  const mistakes = await call("POST", "draft", draft);
  if (draft.name === file.name && draft.text === box.value) showMistakes(mistakes);
}

async function open(name) {
  const loaded = await call("GET", `file?name=${encodeURIComponent(name)}`);
  box.value = loaded.text;
  file = { name, version: loaded.version, text: box.value };
  byId("conflict").hidden = true;
  status("");
  numberLines();
  await findMistakes();
}

async function save(version = file.version) {
  const { name } = file;
  const text = box.value;
  const answer = await call("PUT", "file", { name, text, version });
  byId("conflict").hidden = answer.outcome !== "changed";
  if (answer.outcome === "changed") {
    status("Not saved.");
    byId("changes").textContent = answer.changes.join("\n");
    byId("keep-mine").onclick = reportingTo("file-status", () => save(answer.version).then(() => byId("save").focus()));
    return byId("conflict-title").focus();
  }
  showMistakes(answer.mistakes);
  if (answer.outcome === "saved" && name === file.name) file = { name, text, version: answer.version };
  status(answer.outcome === "saved" ? "Saved." : "Not saved: mend the mistakes first.");
}

addEventListener("shown-commands", reportingTo("file-status", async () => {
  if (isEdited()) return;
  const names = await call("GET", "files");
  const name = names.includes(file?.name) ? file.name : names[0];
  byId("file").replaceChildren(...names.map((value) => element("option", { value, selected: value === name }, value)));
  await open(name);
}));
byId("file").onchange = reportingTo("file-status", async () => {
  const name = byId("file").value;
  try {
    if (!isEdited() || confirm("Drop the changes that are not saved?")) await open(name);
  } finally {
    if (file) byId("file").value = file.name;
  }
});
box.oninput = () => {
  if (byId("file-status").textContent !== "Not saved yet.") status("Not saved yet.");
  clearTimeout(timer);
  timer = setTimeout(reportingTo("file-status", findMistakes), PAUSE_MS);
};
box.onscroll = () => (byId("gutter").scrollTop = box.scrollTop);
byId("save").onclick = reportingTo("file-status", () => save());
box.onkeydown = (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key === "s") byId("save").onclick(event);
};
byId("take-theirs").onclick = reportingTo("file-status", () => open(file.name).then(() => box.focus()));
addEventListener("beforeunload", (event) => isEdited() && event.preventDefault());

byId("sentence").onsubmit = reportingTo("sentence-result", async () => {
  const { lines } = await call("POST", "sentence", { text: byId("sentence-text").value });
  byId("sentence-result").replaceChildren(...paragraphs([...lines, ...(isEdited() ? ["Changes count once they are saved."] : [])]));
});
byId("review").onclick = reportingTo("review-status", async () => {
  byId("review-status").textContent = "Checking.";
  const findings = await call("GET", "findings");
  byId("findings").replaceChildren(...findings.map(({ level, text }) => element("li", {}, element("strong", {}, `${LEVELS[level]}: `), text)));
  byId("review-status").textContent = `Findings: ${findings.length}.`;
});

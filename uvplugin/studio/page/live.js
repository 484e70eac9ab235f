// Decisions as they come, and corrections of them.

import { button, byId, call, element, paragraphs, reportingTo, showStored } from "./common.js";

const POLL_MS = 500;
const TITLES = { accept: "Accepted", ask: "Would ask first", reject: "Ignored" };
const OTHER = "other";
const cards = new Map();

function title({ decision, candidates }) {
  return decision === "reject" ? TITLES.reject : `${TITLES[decision]}: “${candidates[0]}”`;
}

function card(decision) {
  const time = new Date(1000 * decision.time).toLocaleTimeString();
  const path = `decisions/${decision.number}`;
  const play = reportingTo("live-status", async () => {
    const sound = new Audio(URL.createObjectURL(await call("GET", `${path}/sound`)));
    sound.onended = () => URL.revokeObjectURL(sound.src);
    await sound.play();
  });
  const draw = reportingTo("live-status", async () => {
    const shown = made.querySelector("img");
    if (shown) return shown.remove();
    const src = URL.createObjectURL(await call("GET", `${path}/picture`));
    const alt = `The sound, its words and how clear each was. ${decision.lines.join(" ")}`;
    made.append(element("img", { src, alt, onload: () => URL.revokeObjectURL(src) }));
  });
  const made = element(
    "li",
    { className: `card ${decision.decision}` },
    element("h3", {}, `${title(decision)} `, element("small", { className: "quiet" }, time)),
    ...paragraphs(decision.lines),
    button("That was wrong", () => askWhatItWas(decision), `That was wrong, at ${time}`),
    button("Play", play, `Play, from ${time}`),
    button("Picture", draw, `Picture, of ${time}`),
  );
  return made;
}

function askWhatItWas({ number, candidates }) {
  const choices = [["", "It was not a command"], ...candidates.map((text, rank) => [rank, `“${text}”`]), [OTHER, "Another command"]];
  const radios = choices.map(([value], at) => element("input", { type: "radio", name: "was", value, checked: !at }));
  byId("choices").replaceChildren(...radios.map((radio, at) => element("label", {}, radio, choices[at][1])));
  byId("other").value = byId("correction-status").textContent = "";
  byId("other").oninput = () => (radios.at(-1).checked = true);
  const form = byId("correction").querySelector("form");
  form.onsubmit = reportingTo("correction-status", async () => {
    const chosen = form.elements.was.value;
    const was = chosen === OTHER ? byId("other").value : chosen === "" ? null : Number(chosen);
    const saved = await call("POST", `decisions/${number}/correction`, { was });
    byId("correction").close();
    byId("live-status").textContent = `Saved: it was ${saved.was}.`;
    await showStored();
  });
  byId("correction").showModal();
}

function showProblems(problems) {
  if (byId("problems").textContent !== problems.join("")) byId("problems").replaceChildren(...paragraphs(problems));
}

function show(state) {
  showProblems(state.problems);
  byId("listening").textContent = state.is_listening ? "Listening" : "Not listening";
  if (state.is_recording) dispatchEvent(new CustomEvent("recording"));
  byId("level").value = state.level_db;
  for (const [number, old] of cards) {
    if (state.kept.includes(number)) continue;
    if (old.contains(document.activeElement)) byId("live-title").focus();
    old.remove();
    cards.delete(number);
  }
  for (const decision of state.decisions) {
    cards.set(decision.number, card(decision));
    byId("decisions").prepend(cards.get(decision.number));
    // Announcing other speech would never end: the microphone hears the screen reader too.
    if (byId("announce").checked && decision.decision !== "reject") byId("latest").textContent = title(decision);
  }
  byId("nothing-yet").hidden = cards.size > 0;
}

async function poll() {
  try {
    show(await call("GET", `state?since=${Math.max(0, ...cards.keys())}`));
  } catch (error) {
    showProblems([error.message]);
    byId("listening").textContent = "Not listening";
  }
  setTimeout(poll, POLL_MS);
}

addEventListener("stored", ({ detail }) => {
  const items = detail.corrections.map(({ id, time, was, problem }) => {
    const text = `${new Date(time).toLocaleString()}: ${problem ? `not in force (${problem})` : `it was ${was}`}`;
    const undo = reportingTo("live-status", async () => {
      await call("DELETE", `corrections/${encodeURIComponent(id)}`);
      byId("live-status").textContent = "The correction and its clip are deleted.";
      byId("corrections-title").focus();
      await showStored();
    });
    return element("li", {}, `${text} `, button("Undo", undo, `Undo, ${text}`));
  });
  byId("corrections").replaceChildren(...items);
});
byId("cancel").onclick = () => byId("correction").close();
byId("forget").onclick = reportingTo("live-status", () => call("DELETE", "decisions"));
reportingTo("live-status", showStored)();
poll();

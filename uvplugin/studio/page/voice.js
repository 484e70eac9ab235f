// Recording takes of an own-voice command.

import { button, byId, call, element, paragraphs, reportingTo, showStored } from "./common.js";

const say = (...lines) => byId("take-status").replaceChildren(...paragraphs(lines));

byId("take").onsubmit = reportingTo("take-status", async () => {
  if (byId("record").ariaDisabled) return;
  byId("record").ariaDisabled = "true";
  say("One moment.");
  try {
    const take = await call("POST", "takes", { command: byId("take-command").value, text: byId("take-text").value });
    say(`Saved. Takes for ${take.command}: ${take.n_takes}.`, ...take.notes.map((note) => `Note: ${note}.`));
  } finally {
    byId("record").ariaDisabled = null;
  }
  await showStored();
});

addEventListener("recording", () => {
  if (byId("take-status").textContent === "One moment.") say("Speak now.");
});
addEventListener("stored", ({ detail }) => {
  byId("intents").replaceChildren(...detail.intents.map((value) => element("option", { value })));
  const items = detail.phrases.map(({ id, command, text, takes }) => {
    const name = text ? `“${text}”, for ${command}` : command;
    const buttons = takes.map((number) => {
      const remove = reportingTo("take-status", async () => {
        if (!confirm(`Delete take ${number} of ${name}?`)) return;
        await call("DELETE", `takes/${encodeURIComponent(id)}/${number}`);
        say(`Take ${number} is deleted.`);
        byId("phrases-title").focus();
        await showStored();
      });
      return button(`Delete take ${number}`, remove, `Delete take ${number} of ${name}`);
    });
    return element("li", {}, element("p", {}, name), ...buttons);
  });
  byId("phrases").replaceChildren(...items);
});
addEventListener("shown-voice", reportingTo("take-status", showStored));

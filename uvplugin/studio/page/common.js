// Calls to the studio, and what every part of the page needs. Text is only ever set as text.

function takeToken() {
  if (!location.hash) return;
  sessionStorage.token = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
}
takeToken();
addEventListener("hashchange", takeToken);

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const button = (text, onclick, ariaLabel = null) =>
  element("button", { type: "button", onclick, ariaLabel }, text);

export const paragraphs = (lines) => lines.map((line) => element("p", {}, line));

export async function call(method, path, body) {
  const response = await fetch(`/api/${path}`, {
    method,
    headers: { Authorization: `Bearer ${sessionStorage.token}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Error("The studio does not answer. Is it still running?");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response.headers.get("Content-Type") === "application/json" ? response.json() : response.blob();
}

// An event handler that shows its failure in the element with this id.
export const reportingTo = (id, work) => async (event) => {
  event?.preventDefault();
  try {
    await work(event);
  } catch (error) {
    byId(id).replaceChildren(element("span", { className: "bad" }, error.message));
  }
};

// Corrections and phrases are shown by different parts, which listen for this.
export async function showStored() {
  dispatchEvent(new CustomEvent("stored", { detail: await call("GET", "stored") }));
}

function goTo(name) {
  for (const tab of document.querySelectorAll("nav button")) {
    const isChosen = tab.dataset.goesTo === name;
    byId(tab.dataset.goesTo).hidden = !isChosen;
    tab.ariaCurrent = isChosen ? "page" : null;
  }
  dispatchEvent(new CustomEvent(`shown-${name}`));
}

for (const tab of document.querySelectorAll("nav button")) {
  tab.onclick = () => {
    goTo(tab.dataset.goesTo);
    byId(`${tab.dataset.goesTo}-title`).focus();
  };
}
goTo("live");

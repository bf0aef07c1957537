// The visitor's terms. They live in this tab, and travel with each request.

const KEY = "clinspan terms";
const TITLES = { terms: "Added", force: "Forced", block: "Blocked" };

let entries = [];
try {
  entries = JSON.parse(sessionStorage.getItem(KEY)) ?? [];
} catch {
  // Where storage is turned off, the terms last until the page is reloaded.
}

function keep(changed) {
  entries = changed;
  try {
    sessionStorage.setItem(KEY, JSON.stringify(entries));
  } catch {
    // As above.
  }
}

export const tidy = (text) => text.toWellFormed().replace(/[\s\p{Cc}]+/gu, " ").trim();

// Matching ignores case and width, so an older entry for "Fever" would overrule a new one for "fever".
const folded = (term) => term.normalize("NFKC").toLowerCase();

export function remove(term) {
  keep(entries.filter((entry) => folded(entry.term) !== folded(term)));
}

/** A term has one role, so this replaces what was said of it before. */
export function put(role, term, label) {
  remove(term);
  keep([...entries, { role, term, label }]);
}

/** As a request holds them. */
export function lists() {
  const held = { terms: [], force: [], block: [] };
  for (const { role, term, label } of entries) held[role].push(role === "block" ? term : { term, label });
  return held;
}

const copyOf = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

export function draw(place, { onRemove, onDownload }) {
  place.replaceChildren();
  for (const [role, title] of Object.entries(TITLES)) {
    const own = entries.filter((entry) => entry.role === role);
    if (!own.length) continue;
    const list = place.appendChild(copyOf("list-template"));
    list.querySelector("h3").textContent = title;
    list.querySelector("code").textContent = `--${role} ${role}.xlsx`;
    list.querySelector("button").setAttribute("aria-label", `Download ${role}.xlsx`);
    list.querySelector("button").onclick = () => onDownload(role);
    for (const { term, label } of own) {
      const item = list.querySelector("ul").appendChild(copyOf("term-template"));
      item.querySelector(".quote").textContent = term;
      item.querySelector(".label").textContent = role === "block" ? "" : label;
      item.querySelector("button").setAttribute("aria-label", `Remove ${term}`);
      item.querySelector("button").onclick = () => onRemove(term);
    }
  }
}

// The server draws the result, so no offset is counted here, where an emoji is two characters.

import * as terms from "./terms.js";

const EXAMPLES = {
  en: `HISTORY:
A 58-year-old man with hypertension has had a cough for a week. He denies fever or chest pain. His father had lung cancer.

PLAN:
Chest X-ray shows possible pneumonia in the right lower lobe. Start amoxicillin and continue lisinopril.`,
  zh: `主诉：咳嗽伴胸闷1周，无发热、胸痛。
既往史：高血压10年，口服氨氯地平。否认糖尿病。
家族史：父亲患肺癌。
辅助检查：胸部CT示右肺下叶阴影，不除外肺炎。
诊疗计划：予阿莫西林治疗。`,
};
const ACTIONS = { terms: "Add term", force: "Force term", block: "Block term" };
const TYPING_PAUSE_MS = 250;

const part = (id) => document.getElementById(id);
const [note, form, term, label, newLabel, result] = ["note", "add", "term", "label", "new-label", "result"].map(part);
const role = form.elements.role;

let token = "";
let model;
let latestRequest = 0;
let typingTimer;

async function call(path, body) {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) }).catch(() => {
    throw new Error("The server cannot be reached. Check that it is still running.");
  });
  if (response.ok) return response;
  if (response.status === 401) {
    part("unlock").hidden = false;
    part("token-problem").hidden = !token;
    part("token").focus();
    throw new Error("Enter the server's token above.");
  }
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.detail ?? `The server answered with status ${response.status}.`);
}

function showProblem(error) {
  part("problem").hidden = !error;
  part("problem").firstElementChild.textContent = error?.message ?? "";
}

async function loadModel() {
  model = await (await call("model")).json();
  const lists = model.lists.length ? ` · Lists: ${model.lists.map((list) => list.name).join(", ")}` : "";
  part("model").textContent = `Model: ${model.models.join(", ")}${lists}`;
  fitForm();
}

async function refresh() {
  clearTimeout(typingTimer);
  const request = ++latestRequest;
  let html = "";
  let problem;
  result.setAttribute("aria-busy", "true");
  try {
    if (!model) await loadModel();
    const text = note.value.toWellFormed();
    if (text.trim()) html = await (await call("page/result", { text, ...terms.lists() })).text();
  } catch (error) {
    problem = error;
  }
  if (request !== latestRequest) return;
  // After a failure this clears the result, which may be of another note.
  result.innerHTML = html;
  result.setAttribute("aria-busy", "false");
  showProblem(problem);
  part("empty").hidden = Boolean(html || problem);
  part("status").textContent = html ? `${result.querySelectorAll(".entities > li").length} found` : "";
}

async function download(role) {
  try {
    const file = await (await call("page/list", { [role]: terms.lists()[role] })).blob();
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: `${role}.xlsx` });
    link.click();
    URL.revokeObjectURL(link.href);
  } catch (error) {
    showProblem(error);
  }
}

function showTerms() {
  const onRemove = (text) => {
    terms.remove(text);
    term.focus();
    showTerms();
  };
  terms.draw(part("lists"), { onRemove, onDownload: download });
  return refresh();
}

/** An added term takes a label that the model knows, a forced term takes any, and a blocked term none. */
function fitForm(chosen = label.value) {
  const own = terms.lists().force.map((entry) => entry.label);
  const names = role.value === "force" ? [...(model?.labels ?? []), ...own] : (model?.hint_labels ?? []);
  label.replaceChildren(...[...new Set(names)].map((name) => new Option(name, name, false, name === chosen)));
  if (role.value === "force") label.add(new Option("New label…", ""));
  label.required = role.value === "terms";
  label.parentElement.hidden = role.value === "block";
  part("apply").textContent = ACTIONS[role.value];
  fitNewLabel();
}

function fitNewLabel() {
  newLabel.disabled = newLabel.parentElement.hidden = role.value !== "force" || label.value !== "";
}

function offerAsTerm(selected) {
  const text = terms.tidy(selected);
  if (text && text.length <= term.maxLength) term.value = text;
}

async function block(row) {
  const position = [...row.parentElement.children].indexOf(row);
  terms.put("block", terms.tidy(row.dataset.term));
  await showTerms();
  if (document.activeElement !== document.body) return; // The visitor has moved on.
  // The button that had the focus is gone, so the keyboard goes on from the row in its place.
  const rows = result.querySelectorAll(".entities > li");
  (rows[position] ?? rows[rows.length - 1] ?? part("result-title")).focus({ preventScroll: true });
}

function relabel(row) {
  role.value = "force";
  fitForm(row.dataset.label);
  offerAsTerm(row.dataset.term);
  label.focus();
}

note.addEventListener("input", () => {
  clearTimeout(typingTimer);
  latestRequest++;
  result.setAttribute("aria-busy", "true");
  typingTimer = setTimeout(refresh, TYPING_PAUSE_MS);
});

note.addEventListener("select", () => {
  if (note.selectionEnd - note.selectionStart < note.value.length) {
    offerAsTerm(note.value.slice(note.selectionStart, note.selectionEnd));
  }
});

result.addEventListener("click", ({ target, detail: clicks }) => {
  if (clicks > 1 && target.dataset.action) return; // By its second click, a double click is over the next row.
  const action = { block, relabel }[target.dataset.action];
  const selected = target.closest(".cs-note") && getSelection().toString();
  if (action) action(target.closest("[data-term]"));
  else if (selected) offerAsTerm(selected);
  else part(`entity-${target.closest(".cs-entity")?.dataset.start}`)?.focus();
});

form.addEventListener("change", ({ target }) => (target.name === "role" ? fitForm() : fitNewLabel()));

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const chosen = label.value || terms.tidy(newLabel.value);
  terms.put(role.value, terms.tidy(term.value), chosen);
  term.value = newLabel.value = "";
  fitForm(chosen);
  term.focus();
  showTerms();
});

part("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  token = part("token").value.trim();
  model = undefined;
  part("unlock").hidden = true;
  note.focus();
  refresh();
});

part("retry").addEventListener("click", refresh);

for (const button of document.querySelectorAll("[data-example]")) {
  button.addEventListener("click", () => {
    note.value = EXAMPLES[button.dataset.example];
    refresh();
  });
}

showTerms();

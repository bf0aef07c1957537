"use strict";

const fold = (text) => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");

// The note as written, so that a phrase is found across an entity's tag.
function ownText(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  return node.matches(".cs-tag") ? "" : Array.from(node.childNodes, ownText).join("");
}

let notes;
document.getElementById("search").addEventListener("input", ({ target }) => {
  notes ??= Array.from(document.querySelectorAll("article"), (article) => ({
    article,
    text: fold(`${article.querySelector("h2").textContent} ${ownText(article.querySelector(".cs-note"))}`),
  }));
  const wanted = fold(target.value).trim();
  for (const { article, text } of notes) article.hidden = !text.includes(wanted);
  const count = notes.filter(({ article }) => !article.hidden).length;
  document.getElementById("matching").textContent = wanted
    ? `Matches: ${count.toLocaleString("en")} of ${notes.length.toLocaleString("en")} on this page`
    : "";
});

document.querySelector(".labels").addEventListener("change", ({ target }) => {
  for (const mark of document.querySelectorAll(".cs-entity")) {
    if (mark.dataset.label === target.value) mark.classList.toggle("off", !target.checked);
  }
});

document.getElementById("details").addEventListener("change", ({ target }) => {
  document.body.classList.toggle("brief", !target.checked);
});

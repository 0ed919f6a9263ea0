// Shows and hides what Python rendered. Under `explore` it also posts to the server, and shows the answer.
"use strict";
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const SHOWN = ".thread:not([hidden])";
let step = Infinity;
let newest = 0;

function showThread() {
  for (const thread of all(".thread")) thread.hidden = thread.id !== one("#follow").value;
  for (const hop of all(`${SHOWN} .hop`)) hop.classList.toggle("later", hop.dataset.hop > step);
  const buttons = all("[data-step]");
  buttons.forEach((button, index) => button.setAttribute("aria-pressed", index + 1 === Math.min(step, buttons.length)));
}

function showPanel(id) {
  one("#panel-body").replaceChildren(document.getElementById(id).content.cloneNode(true));
  if (!one("#panel").open) one("#panel").showModal();
  one("#panel-body").focus();
  one("#panel").scrollTop = 0;
}

// Ids and actions are matched whole, so that 12 does not find 112. Anything else is looked for in the text.
function findTickets(rows, search) {
  const words = search.split(/[\s,]+/).filter(Boolean);
  const ids = new Set([search, ...words, ...words.map((word) => word.replace(/^#/, ""))]);
  const named = rows.filter((row) => ids.has(row.dataset.id.toLowerCase()));
  if (named.length >= words.length || named.some((row) => row.dataset.id.toLowerCase() === search)) return named;
  const exact = rows.filter((row) => row.dataset.exact.split(" ").includes(words.join("_")));
  return exact.length ? exact : rows.filter((row) => words.every((word) => row.textContent.toLowerCase().includes(word)));
}

function showTickets(search) {
  const rows = all(".tickets tbody tr");
  const found = new Set(search ? findTickets(rows, search) : rows);
  for (const row of rows) row.hidden = !found.has(row);
  one("#found").textContent = found.size;
}

// Empty cells go last, either way.
function sortTickets(column) {
  const headers = all(".tickets thead th");
  const sign = headers[column].ariaSort === "ascending" ? -1 : 1;
  for (const header of headers) header.ariaSort = null;
  headers[column].ariaSort = sign > 0 ? "ascending" : "descending";
  const { compare } = new Intl.Collator("en", { numeric: true });
  const rows = all(".tickets tbody tr").map((row) => ({ row, key: row.cells[column].dataset.order ?? row.cells[column].textContent }));
  rows.sort((a, b) => (a.key && b.key ? sign * compare(a.key, b.key) : b.key.length - a.key.length));
  one(".tickets tbody").replaceChildren(...rows.map(({ row }) => row));
}

async function post(path, fields) {
  const response = await fetch(path, { method: "POST", body: new URLSearchParams(fields) }).catch(() => {
    throw new Error("The server does not answer. Start it again with `triage-swarm explore`.");
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return text;
}

async function replay(gate, edge, followed) {
  const request = ++newest;
  one("#scene").setAttribute("aria-busy", true);
  try {
    const html = await post("/replay", { gate, lie: one("#lie").value });
    if (request !== newest) return;
    one("#scene").innerHTML = html;
    one("#problem").textContent = "";
    if (all("#follow option").some((option) => option.value === followed)) one("#follow").value = followed;
    showThread();
    if (edge) one(`${SHOWN} [data-edge="${edge}"]`).focus({ preventScroll: true });
    one("#announce").textContent = one(`${SHOWN} .run:last-child .figures`).textContent;
  } catch (error) {
    one("#problem").textContent = error.message;
  } finally {
    if (request === newest) one("#scene").removeAttribute("aria-busy");
  }
}

document.addEventListener("click", ({ target }) => {
  const data = target.closest("button")?.dataset ?? {};
  if (data.panel) showPanel(data.panel);
  if (data.sort) sortTickets(Number(data.sort));
  if (data.gate) replay(data.gate, data.edge, one("#follow").value);
  if (data.step) {
    step = Number(data.step);
    showThread();
  }
  if ("close" in data || target.id === "panel") one("#panel").close();
});

document.addEventListener("input", ({ target }) => {
  if (target.id === "follow") showThread();
  if (target.id === "find") showTickets(target.value.trim().toLowerCase());
  if (target.id === "lie") replay(one("#setting").dataset.setting);
});

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  one("#verdict").textContent = "Checking. The first claim loads the model, which can take a few minutes if it must be downloaded.";
  try {
    one("#verdict").innerHTML = await post("/check", new FormData(event.target));
  } catch (error) {
    one("#verdict").textContent = error.message;
  }
});

// Shows and hides what Python rendered.
"use strict";
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const SHOWN = ".followed:not([hidden])";
const STEPS = all("[data-step]").length;
const MILLISECONDS_A_STEP = 1800;
let step = STEPS;
let playing = null;

function showThread() {
  for (const followed of all(".followed")) followed.hidden = followed.id !== one("#follow").value;
  for (const hop of all(`${SHOWN} .hop`)) hop.classList.toggle("later", hop.dataset.hop > step);
  for (const count of all(`${SHOWN} [data-by-step]`)) count.textContent = count.dataset.byStep.split(" ")[step - 1];
  for (const button of all("[data-step]")) button.ariaPressed = Number(button.dataset.step) === step;
  one("#cascade").classList.toggle("midway", step < STEPS);
  one("#caption").textContent = one(`#step-${step}`).title;
  one("#play").textContent = playing ? "Pause" : "Play";
}

function stepTo(number) {
  step = number;
  if (step === STEPS) pause();
  showThread();
  for (const hop of all(".hop")) hop.classList.toggle("now", Number(hop.dataset.hop) === step);
  // The buttons go to the top at once, and then stay under the pointer.
  const gated = one(`${SHOWN} .run:last-child`);
  const isOutOfView = gated.getBoundingClientRect().bottom > innerHeight;
  if (isOutOfView) scrollBy(0, one(".player").getBoundingClientRect().top);
  gated.querySelector(".now").scrollIntoView({ block: "nearest" });
}

const next = () => stepTo((step % STEPS) + 1);

function play() {
  playing = setInterval(next, MILLISECONDS_A_STEP);
  next();
}

function pause() {
  clearInterval(playing);
  playing = null;
  showThread();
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

document.addEventListener("click", ({ target }) => {
  const data = target.closest("button")?.dataset ?? {};
  if (data.panel) showPanel(data.panel);
  if (data.sort) sortTickets(Number(data.sort));
  if (target.id === "play") (playing ? pause : play)();
  if (data.step || target.id === "next") pause();
  if (data.step) stepTo(Number(data.step));
  if (target.id === "next") next();
  if ("close" in data || target.id === "panel") one("#panel").close();
});

document.addEventListener("input", ({ target }) => {
  if (target.id === "follow") showThread();
  if (target.id === "find") showTickets(target.value.trim().toLowerCase());
});

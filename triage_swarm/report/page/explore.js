// Under `explore`: asks the server for another run or a verdict, and shows its answer. It follows page.js.
const presets = all("[data-gate]");
const EDGES = one("[data-gate=all]").dataset.edges.split(",");
// Clicks change `wanted` at once, and the run on show catches up. So none is lost, however fast they come.
let wanted = onShow();
let pointerIsUp = Promise.resolve();

function onShow() {
  const { check, edges, lie } = one("#setting").dataset;
  return { check, edges, lie };
}

const presetOf = ({ check, edges }) => presets.find(({ dataset }) => dataset.check === check && dataset.edges === edges);

function fieldsOf(view) {
  const edges = view.edges || "none";
  return { gate: presetOf(view)?.dataset.gate ?? (view.check ? `${view.check},${edges}` : edges), lie: view.lie };
}

const addressOf = (view) => `?${new URLSearchParams(fieldsOf(view))}`.replaceAll("%3A", ":").replaceAll("%2C", ",");

function showWanted() {
  const preset = presetOf(wanted);
  for (const button of presets) button.ariaPressed = button === preset;
  for (const edge of all("[data-edge]")) edge.ariaChecked = wanted.edges.split(",").includes(edge.dataset.edge);
  one("#lie").value = wanted.lie;
  const weaker = wanted.check && one(`[data-gate="${wanted.check}"]`).title;
  one("#meaning").textContent = preset?.title ?? `Your own choice of edges. ${weaker}`;
}

async function post(path, body) {
  const response = await fetch(path, { method: "POST", body }).catch(() => {
    throw new Error("The server does not answer. Start it again with `triage-swarm explore`.");
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return text;
}

function showRun(html) {
  const followed = wanted.lie === onShow().lie && one("#follow").value;
  const focused = document.activeElement;
  const hadFocus = one("#scene").contains(focused);
  one("#scene").innerHTML = html;
  if (all("#follow option").some((option) => option.value === followed)) one("#follow").value = followed;
  showThread();
  if (hadFocus) {
    const twin = one(`${SHOWN} [data-edge="${focused.dataset.edge}"]`) ?? document.getElementById(focused.id);
    twin?.focus({ preventScroll: true });
  }
  one("#announce").textContent = one(`${SHOWN} .run:last-child .figures`).textContent;
}

async function catchUp() {
  showWanted();
  if (one("#scene").ariaBusy) return;
  one("#scene").ariaBusy = true;
  one("#problem").textContent = "";
  try {
    while (addressOf(wanted) !== addressOf(onShow())) {
      const asked = wanted;
      const html = await post("/replay", new URLSearchParams(fieldsOf(asked)));
      // A button that is replaced while it is pressed is never clicked.
      await pointerIsUp;
      if (asked === wanted) showRun(html);
    }
  } catch (error) {
    one("#problem").textContent = error.message;
    one("#problem").scrollIntoView({ block: "nearest" });
    wanted = onShow();
    history.replaceState(wanted, "", addressOf(wanted));
  }
  showWanted();
  one("#scene").ariaBusy = null;
}

function want(change) {
  const before = addressOf(wanted);
  wanted = { ...wanted, ...change };
  if (addressOf(wanted) !== before) history.pushState(wanted, "", addressOf(wanted));
  catchUp();
}

function switchEdge(edge) {
  const gated = wanted.edges.split(",");
  want({ edges: EDGES.filter((each) => gated.includes(each) !== (each === edge)).join(",") });
}

async function check(form) {
  const [answer, button] = [form.querySelector("[role=status]"), form.querySelector(".primary")];
  if (form.ariaBusy) return;
  form.ariaBusy = button.ariaDisabled = true;
  answer.textContent = one("#judge span").dataset.waiting;
  try {
    const body = new URLSearchParams(new FormData(form));
    const most = Number(form.dataset.mostBytes);
    if (body.toString().length > most) throw new Error("That is too much text for this page. Paste less, or use `triage-swarm check`.");
    answer.innerHTML = await post(form.dataset.path, body);
    one("#judge").innerHTML = await post("/judge", "");
  } catch (error) {
    answer.textContent = error.message;
  }
  form.ariaBusy = button.ariaDisabled = null;
}

document.addEventListener("pointerdown", ({ target }) => {
  if (!target.closest("#scene button")) return;
  pointerIsUp = new Promise((resolve) => {
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => setTimeout(resolve), { once: true });
  });
});

document.addEventListener("click", ({ target }) => {
  const data = target.closest("button")?.dataset ?? {};
  if (data.gate) want({ check: data.check, edges: data.edges });
  if (data.edge) switchEdge(data.edge);
  if (data.reply) for (const name of ["reply", "evidence"]) one(`[name=${name}]`).value = data[name];
});

one("#lie").addEventListener("input", ({ target }) => want({ lie: target.value }));

document.addEventListener("submit", (event) => {
  event.preventDefault();
  check(event.target);
});

addEventListener("popstate", ({ state }) => {
  // A link within the page makes an entry with no state.
  if (!state) history.replaceState(wanted, "");
  wanted = state ?? wanted;
  catchUp();
});

history.replaceState(wanted, "", addressOf(wanted) + location.hash);
showWanted();

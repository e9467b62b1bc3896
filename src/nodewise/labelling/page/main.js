// The loop: show a node, take one key, wait until the server confirms it, show the next.
import { showCard, showChoices } from "./card.js";
import { setClasses } from "./classes.js";
import { showClasses, showFind, showHistory } from "./dialogs.js";
import { $, html, put, say } from "./dom.js";
import { setWidth } from "./neighbourhood.js";
import { showProgress } from "./progress.js";
import { call, tab } from "./server.js";

const POLL_EVERY = 1000;
const CONFLICT = 409;

let card = null;
let classes = [];
let view = "next"; // where nodes come from: "next" or "audit"
let way = "next"; // how this node was reached: the view, "search", "neighbour" or "history"
let passed = []; // doubtful labels that were skipped
let busy = false;
let actions = 0;
let shownStatus = "";
let offline = false;
const undoable = []; // this tab's own steps, so that it never takes back another's

const names = (list) => JSON.stringify(list.map(([name]) => name));

function showStatus(status) {
  if (JSON.stringify(status) === shownStatus) return false;
  shownStatus = JSON.stringify(status);
  const renamed = names(classes) !== names(status.classes);
  setClasses((classes = status.classes));
  showProgress(status);
  if (renamed) put($("#known"), classes.map(([name]) => html("option", { value: name })));
  return renamed;
}

function draw() {
  showChoices(card, classes, (name) => act(() => decide(name)));
  showCard(card, way, (node) => open(node, "neighbour"));
  $("#undo").disabled = !undoable.length;
  $("#to-label").ariaCurrent = view === "next" ? "page" : null;
  $("#to-doubtful").ariaCurrent = view === "audit" ? "page" : null;
}

function show(answer, reachedBy) {
  // Before anything changes: afterwards, scrolling would lay the page out an extra time.
  for (const pane of [window, $("#node")]) pane.scrollTo(0, 0);
  [card, way] = [answer.card, reachedBy];
  showStatus(answer.status);
  draw();
  if (!classes.length) $("#typed").focus();
}

const fetchNext = () => (view === "audit" ? call("next_doubtful", { passed }) : call("next", { tab }));

const advance = async () => show(await fetchNext(), view);

// Keys pressed while an answer is on its way are dropped: they would label a node not yet seen.
async function act(work) {
  if (busy) return;
  [busy, actions] = [true, actions + 1];
  try {
    await work();
    say($("#error"), null);
  } catch (error) {
    say($("#error"), error.message);
    offline = error.status === 0;
    if (error.status === CONFLICT && card) show(await call("open", { node: card.node }), way);
  } finally {
    busy = false;
  }
}

function record(step, what) {
  undoable.push({ step, what });
  $("#undo").disabled = false;
  $("#saved").textContent = `Saved: ${what}`;
}

async function decide(label, typed = false) {
  const saved = await call("decide", { tab, node: card.node, label, was: card.label, typed, way });
  const what = `${card.name} ${label != null ? `→ ${saved.label}` : card.label == null ? "skipped" : "has no label now"}`;
  if (typed) $("#typed").value = "";
  $("#typed").blur();
  if (view === "next") show(saved, view);
  record(saved.step, what);
  if (view !== "next") await advance();
}

async function skip() {
  if (way === "next" && card.label == null) return decide(null);
  if (way === "audit") passed.push(card.node);
  await advance();
}

async function undo() {
  const { step, what } = undoable.at(-1);
  const answer = await call("undo", { tab, step }).catch((error) => {
    if (error.status === CONFLICT) undoable.pop();
    throw error;
  });
  undoable.pop();
  $("#saved").textContent = `Undone: ${what}`;
  if (answer.card) show(answer, answer.card.reason == null ? "history" : "next");
  else await refresh();
}

async function rename(former, name) {
  record((await call("rename", { former, name })).step, `class ${former} → ${name}`);
  await refresh();
}

async function refresh() {
  if (card && way !== view) show(await call("open", { node: card.node }), way);
  else await advance();
}

const open = (node, reachedBy) => act(async () => show(await call("open", { node }), reachedBy));

function switchTo(next) {
  act(() => {
    [view, passed] = [next, []];
    return advance();
  });
}

async function poll() {
  const before = actions;
  try {
    const answer = await (card ? call("status", { tab }) : fetchNext());
    if (!busy && actions === before) {
      if (offline) say($("#error"), null);
      offline = false;
      if (answer.card) show(answer, view);
      else if (showStatus(answer.status)) draw();
    }
  } catch (error) {
    offline = true;
    if ($("#error").textContent !== error.message) say($("#error"), error.message);
  }
  setTimeout(poll, POLL_EVERY);
}

$("#to-label").onclick = () => switchTo("next");
$("#to-doubtful").onclick = () => switchTo("audit");
$("#to-history").onclick = () => act(() => showHistory(open));
$("#to-classes").onclick = () => showClasses(classes, rename);
$("#to-find").onclick = () => showFind(open);
$("#to-download").onclick = () => $("#download").showModal();
$("#skip").onclick = () => act(skip);
$("#undo").onclick = () => act(undo);
$("#remove").onclick = () => act(() => decide(null));
$("#new-class").onsubmit = (event) => {
  event.preventDefault();
  const text = $("#typed").value.trim();
  if (text) act(() => decide((classes.length > 9 && numbered(text)) || text, true));
};

// The class with this number. Where many classes have numbers for names, a number means the name.
function numbered(digits) {
  const ambiguous = classes.length > 9 && classes.some(([name]) => /^\d+$/.test(name));
  return /^\d+$/.test(digits) && !ambiguous && classes[digits - 1]?.[0];
}

// A digit labels at once, unless it could be the start of a longer number: then it starts the typing.
function pressDigit(digit) {
  const name = 10 * digit > classes.length && numbered(digit);
  if (name) act(() => decide(name));
  else if (classes.length > 9) Object.assign($("#typed"), { value: digit }).focus();
}

addEventListener("keydown", (event) => {
  if ($("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target === $("#typed")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const control = [...document.querySelectorAll("[data-key]:enabled:not([hidden])")].find(({ dataset }) => dataset.key === event.key.toLowerCase());
  // By position too: some keyboards give digits only with Shift.
  const digit = /^\d$/.test(event.key) ? event.key : event.code.match(/^Digit(\d)$/)?.[1];
  if (control === $("#typed")) control.focus();
  else if (control) control.click();
  else if (digit && card) pressDigit(digit);
  else return;
  event.preventDefault();
});

new ResizeObserver(([{ contentRect }]) => setWidth(contentRect.width) && card && requestAnimationFrame(draw)).observe($("#node"));
await act(advance);
poll();

// The loop: show a node, take an answer, wait until the server confirms it, show the next.
import { answerWith, forgetDrafts, showAnswers } from "./answers.js";
import { showCard, showEmpty, showTitles } from "./card.js";
import { $, say } from "./dom.js";
import { showDownloads } from "./downloads.js";
import { showEditor } from "./editor.js";
import { listen } from "./keys.js";
import { exists, fold, labelText, noun, setTarget, target } from "./labels.js";
import { showFind, showHistory, showNeighbours } from "./lists.js";
import { setWidth } from "./neighbourhood.js";
import { showProgress } from "./progress.js";
import { CONFLICT, call, tab } from "./server.js";

const POLL_EVERY = 1000;

let card = null;
let status = null;
let view = "next"; // where nodes come from: "next" or "audit"
let way = "next"; // how this node was reached: the view, "search", "neighbour" or "history"
let trail = []; // the nodes that were left for another, each with its way
let passed = []; // doubtful labels that were skipped
let busy = false;
let actions = 0;
let offline = false;
const undoable = []; // this tab's own steps, so that it never takes back another's

// What has become of the keys that this tab knew.
function changesSince(before) {
  const now = new Map(target.classes.map(({ key, name }) => [key, name]));
  const known = new Map(before.map(({ key, name }) => [key, name]));
  const changes = [...new Set([...known.keys(), ...now.keys()])].filter((key) => known.get(key) !== now.get(key));
  return changes.map((key) => (now.has(key) ? `${key} is now “${now.get(key)}”` : `${key} (“${known.get(key)}”) is gone`));
}

// `own` says that any change to the classes is this tab's doing.
function showStatus(fresh, own = false) {
  const before = status;
  if (JSON.stringify(fresh) === JSON.stringify(before)) return;
  setTarget((status = fresh));
  showProgress(status);
  if (status.title !== before?.title) showTitles(status);
  if (!before || before.edition === status.edition) return;
  if (!before.classes.every(({ name }) => exists(name))) forgetDrafts();
  const changes = changesSince(before.classes);
  const listed = changes.slice(0, 4).join("; ") + (changes.length > 4 ? `; and ${changes.length - 4} more` : "");
  if (!own && changes.length) say($("#notice"), `Another tab changed the ${target.kind}: ${listed}.`);
}

function draw() {
  showAnswers(card);
  showCard(card, (node) => open(node, "neighbour"));
  showEmpty(way, status);
  $("#skip span").textContent = way === "next" || way === "audit" ? "Skip" : "Back";
  $("#skip").disabled = !card;
  $("#remove").hidden = card?.label == null || card.given;
  $("#undo").disabled = !undoable.length;
  $("#to-label").ariaCurrent = view === "next" ? "page" : null;
  $("#to-doubtful").ariaCurrent = view === "audit" ? "page" : null;
}

function show(answer, reachedBy, own = false) {
  // Before anything changes: afterwards, scrolling would lay the page out an extra time.
  if (answer.card?.node !== card?.node) for (const pane of [window, $("#node")]) pane.scrollTo(0, 0);
  [card, way] = [answer.card, reachedBy];
  showStatus(answer.status, own);
  draw();
}

const fetchNext = () => (view === "audit" ? call("next_doubtful", { passed }) : call("next", { tab }));

async function advance() {
  trail = [];
  show(await fetchNext(), view);
}

const refresh = async () => (card ? show(await call("open", { node: card.node }), way) : advance());

// To the node that this one was opened from, or else on with the queue.
async function goBack() {
  const from = trail.at(-1);
  if (!from) return advance();
  const answer = await call("open", { node: from.node });
  if (from.way === "next" && answer.card.reason == null) return advance(); // it has since been answered
  trail.pop();
  show(answer, from.way);
}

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
    if (error.status === CONFLICT) await refresh();
  } finally {
    busy = false;
  }
}

function record(step, what) {
  undoable.push({ step, what });
  $("#undo").disabled = false;
  $("#saved").textContent = `Saved: ${what}`;
  say($("#notice"), null);
}

// `sure` says that the person has confirmed a new class, or an unusual number.
async function decide(label, sure = false) {
  const saved = await call("decide", { tab, node: card.node, label, was: card.label, sure, way });
  record(saved.step, `${card.name} ${label != null ? `→ ${labelText(saved.label)}` : card.label == null ? "skipped" : "has no label now"}`);
  forgetDrafts(card.node);
  if (view === "next" && !trail.length) return show(saved, view, sure);
  showStatus(saved.status, sure);
  await goBack();
}

async function skip() {
  if (way === "next" && card.label == null) return decide(null);
  if (way === "audit") passed.push(card.node);
  await goBack();
}

async function undo() {
  const { step, what } = undoable.at(-1);
  const answer = await call("undo", { tab, step }).catch((error) => {
    if (error.status === CONFLICT) undoable.pop();
    throw error;
  });
  undoable.pop();
  $("#saved").textContent = `Undone: ${what}`;
  showStatus(answer.status, true);
  if (!answer.card) return refresh();
  trail = [];
  show(answer, answer.card.reason == null ? "history" : "next");
}

async function editClasses(edits, edition) {
  actions += 1;
  const answer = await call("edit_classes", { edits, edition }).catch(async (error) => {
    if (error.status === CONFLICT) await refresh();
    throw error;
  });
  const told = edits.map(([former, name]) => (former == null ? `${name} added` : name == null ? `${former} deleted` : `${former} → ${name}`));
  record(answer.step, `${noun()} ${told.join(", ")}`);
  showStatus(answer.status, true);
  await refresh();
}

async function addTag(typed) {
  await editClasses([[null, typed]], target.edition);
  return target.classes.find(({ name }) => fold(name) === fold(typed)).name;
}

function open(node, reachedBy) {
  act(async () => {
    const answer = await call("open", { node });
    if (node === card?.node) return show(answer, way);
    if (card) trail.push({ node: card.node, way });
    show(answer, reachedBy);
  });
}

function switchTo(next) {
  act(() => {
    [view, passed] = [next, []];
    return advance();
  });
}

// The node stays as it was seen, but for new names and the model's first guess.
async function catchUp(isStillIdle) {
  let answer = await (card ? call("status", { tab }) : fetchNext());
  const isRenamed = answer.status.edition !== status?.edition || answer.status.title !== status?.title;
  const isNews = card && (isRenamed || answer.status.guessing !== status.guessing);
  if (isNews) answer = await call("open", { node: card.node });
  if (!isStillIdle()) return;
  if (offline) say($("#error"), null);
  offline = false;
  if (!card) show(answer, view);
  else if (isNews) show(isRenamed ? answer : { ...answer, card: { ...card, guess: answer.card.guess } }, way);
  else showStatus(answer.status);
}

async function poll() {
  const before = actions;
  try {
    if (!busy) await catchUp(() => !busy && actions === before);
  } catch (error) {
    offline = true;
    if ($("#error").textContent !== error.message) say($("#error"), error.message);
  }
  setTimeout(poll, POLL_EVERY);
}

$("#to-label").onclick = () => switchTo("next");
$("#to-doubtful").onclick = () => switchTo("audit");
$("#to-history").onclick = () => act(() => showHistory((node) => open(node, "history")));
$("#to-classes").onclick = () => showEditor(editClasses);
$("#to-find").onclick = () => showFind((node) => open(node, "search"));
$("#to-download").onclick = showDownloads;
$("#all-neighbours").onclick = () => act(() => showNeighbours(card, (node) => open(node, "neighbour")));
$("#skip").onclick = () => act(skip);
$("#undo").onclick = () => act(undo);
$("#remove").onclick = () => act(() => decide(null));
$("#title").onchange = ({ target: choice }) => {
  choice.blur();
  act(() => call("choose_title", { column: choice.value }).then(refresh));
};

listen(answerWith({ act, decide, addTag, isBusy: () => busy }));
new ResizeObserver(([{ contentRect }]) => setWidth(contentRect.width) && card && requestAnimationFrame(draw)).observe($("#node"));
await act(advance);
poll();

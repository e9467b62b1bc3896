// Giving an answer: the buttons, the box to type in, and the tags that are ticked but not yet saved.
import { ask } from "./ask.js";
import { $, counted, html, percent, put, say } from "./dom.js";
import { badge, exists, fold, hasLongKeys, labelName, noun, roughly, target } from "./labels.js";
import { UNUSUAL } from "./server.js";

const MOST_BUTTONS = 16;
const MOST_SIMILAR = 4;

const box = $("#typed");
const drafts = new Map(); // each node's ticked tags, kept while its neighbours are looked at
let card = null;
let offered = [];
let opener = ""; // the N that opened the box, if one did
let page; // act, decide, addTag and isBusy, from main.js

export const forgetDrafts = (node) => (node == null ? drafts.clear() : drafts.delete(node));
const ticked = () => (target.kind === "tags" ? (drafts.get(card.node) ?? card.label ?? []) : []);

export function showAnswers(shown) {
  if (shown?.node !== card?.node) {
    offered = [];
    if (document.activeElement !== box) box.value = "";
  }
  card = shown;
  const { kind, classes } = target;
  const isForNew = classes.length > 0 && !target.ordered;
  const hint = kind === "numbers" ? "Number" : hasLongKeys() ? "Name or key" : `${isForNew ? "New" : "Type a"} ${noun()}`;
  Object.assign(box, { placeholder: hint, ariaLabel: hint, disabled: !card });
  put($("#new-class button"), { classes: "Label", tags: "Add", numbers: "Save" }[kind]).disabled = !card;
  const { value, low, high } = card?.guess ?? {};
  const about = (amount) => roughly(amount, high - low);
  say($("#expected"), value != null && `The model expects about ${about(value)}, and very likely ${about(low)} to ${about(high)}.`);
  $("#save-tags").hidden = $("#no-tags").hidden = kind !== "tags" || !card;
  showChoices();
}

function showChoices() {
  const tags = card ? ticked() : [];
  const guesses = new Map(card?.guess?.classes);
  const noteOn = (name) => {
    if (name === card.label) return "keep";
    if (name === card.likelier) return target.kind === "classes" ? "likelier" : card.label.includes(name) ? "doubtful" : "missing?";
    return guesses.has(name) ? `guess ${percent(guesses.get(name))}` : null;
  };
  const focused = [...$("#choices").children].indexOf(document.activeElement);
  const buttons = (card ? onOffer() : []).map((name) => {
    const [note, pressed] = [noteOn(name), target.kind === "tags" ? tags.includes(name) : null];
    const attributes = { class: note && "noted", "aria-pressed": pressed, onclick: () => choose(name) };
    return html("button", attributes, badge(name), labelName(name), note && html("small", {}, note));
  });
  put($("#choices"), buttons);
  buttons[focused]?.focus();
  put($("#save-tags span"), tags.length ? `Save ${counted(tags.length, "tag")}` : "Save");
  [$("#save-tags").disabled, $("#no-tags").disabled] = [!tags.length, tags.length > 0];
}

// Every class. Among many, those that match what is typed, or else the likeliest, which then keep their places.
function onOffer() {
  const { classes } = target;
  if (classes.length <= MOST_BUTTONS) return classes.map(({ name }) => name);
  if (box.value.trim()) return similarTo(box.value).slice(0, MOST_BUTTONS / 2);
  const own = [card.label ?? [], card.likelier ?? [], (card.guess?.classes ?? []).map(([name]) => name), ticked()].flat();
  if (!offered.length) {
    const nearby = [card.around, ...card.around.neighbours.map(({ beyond }) => beyond)].flatMap((tally) => tally.classes);
    const largest = classes.toSorted((a, b) => b.count - a.count).slice(0, MOST_BUTTONS);
    offered = [...new Set([...own, ...nearby.map(([name]) => name), ...largest.map(({ name }) => name)])].slice(0, MOST_BUTTONS / 2);
  }
  offered = [...new Set([...offered, ...own])].filter(exists);
  return offered;
}

// The classes that some text may stand for: by key, by a part of the name, or but for a slip of the fingers.
function similarTo(typed) {
  const text = fold(typed);
  const tests = [
    (name, key) => key === text || name === text,
    (name, key) => key.startsWith(text) || name.startsWith(text),
    (name) => name.includes(text) || (name.length > 2 && text.includes(name)),
    (name) => text.length > 3 && isOneSlip(name, text),
  ];
  return [...new Set(tests.flatMap((test) => target.classes.filter(({ name, key }) => test(fold(name), key))))].map(({ name }) => name);
}

// Whether one letter was added, left out, mistyped or swapped with the next.
function isOneSlip(a, b) {
  const shortened = (word) => [word, ...Array.from(word, (_, at) => word.slice(0, at) + word.slice(at + 1))];
  return Math.abs(a.length - b.length) < 2 && shortened(a).some((word) => shortened(b).includes(word));
}

function leaveBox() {
  box.value = "";
  box.blur();
  showChoices();
}

// A typed tag is only ever ticked, never unticked.
function choose(name, typed = false) {
  box.value = "";
  if (target.kind !== "tags") return page.act(() => page.decide(name));
  const others = ticked().filter((tag) => tag !== name);
  drafts.set(card.node, typed || others.length === ticked().length ? [...others, name] : others);
  say($("#error"), null);
  showChoices();
}

async function takeName(text) {
  const { classes, ordered } = target;
  const isKey = /^\d+$/.test(text) && hasLongKeys();
  const known = classes.find(({ name }) => name === text) ?? classes.find(({ name, key }) => fold(name) === fold(text) || (isKey && key === text));
  if (known) return choose(known.name, !isKey);
  if (isKey) return say($("#error"), `There is no ${noun()} ${text}. Nothing was saved.`);
  const isAmount = target.kind === "classes" && !classes.length && Number.isFinite(Number(text));
  const note = ordered ? "The classes are a scale. To add a step, start again with it in --order." : isAmount && "If the labels are amounts, start again with --as-numbers.";
  // Beside a similar name there is no default: "gov" may mean "government", but "male" does not mean "female".
  const similar = similarTo(text).slice(0, MOST_SIMILAR);
  // The N that opened the box may have been the first letter of "negative".
  const readings = ordered ? [] : [text, opener && /^[aeiouy]/.test(text) && opener + text].filter((each) => each && !exists(each));
  const isPlain = !similar.length && readings.length < 2;
  const name = await ask(`There is no ${noun()} “${text}”.`, note || (!isPlain && "Choose with the arrow keys and Enter."), [
    ...similar.map((each) => ({ text: [badge(each), labelName(each)], value: each })),
    ...readings.map((each) => ({ text: `Create the ${noun()} “${each}”`, value: each, isDefault: isPlain })),
    { text: "Cancel", value: null },
  ]);
  if (name == null) return;
  if (!readings.includes(name)) return choose(name, true);
  await page.act(async () => (target.kind === "tags" ? choose(await page.addTag(name), true) : page.decide(name, true)));
}

async function takeTags(text) {
  const isOne = target.classes.some(({ name }) => fold(name) === fold(text));
  for (const part of isOne ? [text] : text.split(/[,;]/)) {
    if (part.trim()) await takeName(part.trim());
    opener = "";
  }
}

async function takeNumber(text) {
  const save = async (sure) => {
    try {
      await page.decide(text, sure);
    } catch (error) {
      const options = [{ text: "Correct it", value: null, isDefault: true }, { text: "Save it as it is", value: true }];
      if (error.status === UNUSUAL && (await ask("Is that the right number?", error.message, options))) return save(true);
      type(text);
      box.select();
      if (error.status !== UNUSUAL) throw error;
    }
  };
  await page.act(() => save(false));
}

function type(start, key = "") {
  [box.value, opener] = [start, key];
  box.focus();
  showChoices();
}

// A digit answers at once, unless it could be the start of something longer.
function digit(number, key) {
  if (!card) return;
  if (target.kind === "numbers") return type(key);
  document.activeElement.blur(); // Enter is now for the answer
  const starting = target.classes.filter((entry) => entry.key.startsWith(number));
  const waits = target.kind === "tags" ? hasLongKeys() : starting.some((entry) => entry.key !== number);
  if (waits || !target.classes.length) type(number);
  else if (starting.length) choose(starting[0].name);
  else say($("#error"), `There is no ${noun()} ${number}. Nothing was saved.`);
}

function enter() {
  if (card && target.kind === "tags") {
    if (ticked().length) page.act(() => page.decide(ticked()));
    else say($("#error"), "Tick a tag first, or choose “No tags”.");
  }
}

// Returns what keys.js needs.
export function answerWith(actions) {
  page = actions;
  box.oninput = showChoices;
  box.onclick = () => (opener = box.value && opener);
  box.addEventListener("keydown", (event) => event.key === "Escape" && leaveBox());
  $("#save-tags").onclick = enter;
  $("#no-tags").onclick = () => page.act(() => page.decide([]));
  $("#new-class").onsubmit = (event) => {
    event.preventDefault();
    const text = box.value.trim();
    if (!text || page.isBusy()) return;
    leaveBox();
    ({ classes: takeName, tags: takeTags, numbers: takeNumber })[target.kind](text);
  };
  return { type: (start, key) => card && type(start, key), digit, enter };
}

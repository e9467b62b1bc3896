// The node that is asked about, and the answers on offer.
import { badge, className } from "./classes.js";
import { $, html, percent, put } from "./dom.js";
import { showNeighbourhood } from "./neighbourhood.js";

const MOST_BUTTONS = 16;

const NOTHING_LEFT = {
  next: ["No node is left to label", "Go through the doubtful labels, or download the results."],
  audit: ["No doubtful labels", "A label appears here when the rest of the data clearly contradicts it."],
};

function why(card) {
  if (card.likelier != null) {
    return ["Doubtful", ["Labelled ", html("b", {}, className(card.label)), ", but the rest of the data points to ", html("b", {}, className(card.likelier)), "."]];
  }
  if (card.label != null) return ["Labelled", [card.given && !card.time ? "In your data as " : "As ", html("b", {}, className(card.label))]];
  if (card.check) return ["Random check", "Drawn at random to measure the accuracy, so the model’s guess is hidden."];
  if (card.reason) return ["Suggested", card.reason[0].toUpperCase() + card.reason.slice(1)];
  return [card.time ? "Skipped" : "Your pick", "It has no label yet."];
}

export function showCard(card, way, open) {
  $("#node").hidden = !card;
  $("#empty").hidden = Boolean(card);
  $("#node").dataset.node = card?.id ?? "";
  $("#skip span").textContent = way === "next" || way === "audit" ? "Skip" : "Back";
  $("#remove").hidden = card?.label == null || card.given;
  for (const control of ["#skip", "#typed", "#new-class button"]) $(control).disabled = !card;
  if (!card) {
    [$("#empty h1").textContent, $("#empty p").textContent] = NOTHING_LEFT[way];
    return;
  }
  const [kind, reason] = why(card);
  put($("#kind"), kind).dataset.kind = kind;
  put($("#reason"), reason);
  put($("#name"), card.name);
  put($("#identity"), card.name !== card.id && ["id ", html("bdi", {}, card.id)]);
  put(
    $("#fields"),
    card.fields.map(([name, value]) =>
      html("div", { class: value.length > 48 ? "long" : null }, html("dt", { title: name }, name), html("dd", { dir: "auto" }, value)),
    ),
  );
  showNeighbourhood(card.around, open);
}

export function showChoices(card, classes, choose) {
  const noteOn = (name) => {
    if (name === card.label) return "keep";
    if (name === card.likelier) return "likelier";
    return name === card.guess?.[0] ? `guess ${percent(card.guess[1])}` : null;
  };
  const focused = [...$("#choices").children].indexOf(document.activeElement);
  const buttons = (card ? onOffer(card, classes) : []).map((name) => {
    const note = noteOn(name);
    return html("button", { class: note && "noted", onclick: () => choose(name) }, badge(name), className(name), note && html("small", {}, note));
  });
  put($("#choices"), buttons);
  buttons[focused]?.focus();
  $("#typed").placeholder = classes.length > 9 ? "Class or number" : classes.length ? "New class" : "Type this node’s class";
}

// Every class, or among many the likeliest for this node.
function onOffer(card, classes) {
  if (classes.length <= MOST_BUTTONS) return classes.map(([name]) => name);
  const nearby = [...card.around.tally, ...card.around.neighbours.flatMap(({ beyond }) => beyond)];
  const largest = classes.toSorted((a, b) => b[1] - a[1]);
  const names = [card.label, card.likelier, card.guess?.[0], ...[...nearby, ...largest].map(([name]) => name)];
  return [...new Set(names)].filter((name) => name != null).slice(0, MOST_BUTTONS / 2);
}

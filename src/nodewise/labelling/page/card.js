// The node that is asked about: why, what is known of it, and its related rows.
import { $, counted, html, number, put } from "./dom.js";
import { labelName, roughly, target } from "./labels.js";
import { showNeighbourhood } from "./neighbourhood.js";

const bold = (label) => html("b", {}, labelName(label));

function doubt({ label, likelier }) {
  if (target.kind === "tags") {
    return label.includes(likelier) ? ["speaks against ", bold(likelier)] : ["suggests adding ", bold(likelier)];
  }
  return ["points to ", bold(target.kind === "numbers" ? Number(roughly(likelier, Math.abs(likelier - label))) : likelier)];
}

function why(card) {
  if (card.likelier != null) return ["Doubtful", ["Labelled ", bold(card.label), ", but the rest of the data ", ...doubt(card), "."]];
  if (card.label != null) return ["Labelled", [card.given && !card.time ? "In your data as " : "As ", bold(card.label)]];
  if (card.check) return ["Random check", "Drawn at random to measure the model, so its guess is hidden."];
  if (card.reason) return ["Suggested", card.reason[0].toUpperCase() + card.reason.slice(1)];
  return [card.action === "skip" ? "Skipped" : "Your pick", card.action === "clear" ? "Its label was removed." : "It has no label yet."];
}

function nothingLeft(way, { learning, fitted, failure }) {
  if (way !== "audit") return ["No node is left to label", "Go through the doubtful labels, or download the results."];
  if (learning) return ["The labels are being checked", "Any that are doubtful will appear here."];
  if (failure) return ["The labels could not be checked", failure];
  if (!fitted) return ["Too few labels to check", "Doubts come from a model, which needs labels that differ."];
  return ["No doubtful labels", "A label appears here when the rest of the data clearly contradicts it."];
}

export function showEmpty(way, status) {
  [$("#empty h1").textContent, $("#empty p").textContent] = nothingLeft(way, status);
}

export function showCard(card, open) {
  $("#node").hidden = !card;
  $("#empty").hidden = Boolean(card);
  $("#node").dataset.node = card?.id ?? "";
  $("#all-neighbours").disabled = !card?.around.count;
  if (!card) return;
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
  put($("#related"), card.related.map(relatedTable)).classList.toggle("last", card.around.linked);
  showNeighbourhood(card.around, open);
}

const folded = new Set(); // the paths whose tables were closed stay closed for the next node

function relatedTable({ path, count, columns, rows }) {
  const line = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, { dir: "auto", title: cell }, cell)));
  const size = counted(count, "row") + (rows.length < count ? `, ${number(rows.length)} shown` : "");
  const ontoggle = ({ target: details }) => (details.open ? folded.delete(path) : folded.add(path));
  return html(
    "details",
    { open: folded.has(path) ? null : "", ontoggle },
    html("summary", {}, html("b", {}, path), " ", html("span", { class: "soft" }, size)),
    rows.length > 0 && html("div", { tabindex: 0, role: "group", "aria-label": path }, html("table", {}, line("th", columns), rows.map((row) => line("td", row)))),
  );
}

export function showTitles({ title, titles }) {
  $("#title-choice").hidden = !titles.length;
  put($("#title"), ["", ...titles].map((name) => html("option", { value: name }, name || "id"))).value = title;
}

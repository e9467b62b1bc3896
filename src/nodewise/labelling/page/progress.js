// The labels so far, and what the model makes of them.
import { $, counted, html, number, percent, put, say, svg } from "./dom.js";
import { badge, colour, labelName, labelText, roughly } from "./labels.js";

const MOST_LISTED = 12;
const decimal = (score) => (score < -1 ? "below -1" : score.toFixed(2)).replace(/^-(0\.00)$/, "$1").replace("-", "−");
const KINDS = {
  classes: { list: "Classes", measure: "Estimated accuracy", shown: percent, usual: "commonest class", needs: "two classes have labels", start: "Type this node’s class; after that, its number is its key." },
  tags: { list: "Tags", measure: "Estimated F1", shown: percent, usual: "commonest tags", needs: "nodes differ in their tags", start: "Type each of this node’s tags, then save them with Enter." },
  numbers: { measure: "Estimated R²", shown: decimal, usual: "the mean", needs: "nodes have different numbers", start: "Type this node’s number, then Enter." },
};
let shownEstimate;

export function showProgress(status) {
  const { absent, fitted, learning } = status;
  const kind = KINDS[status.kind];
  put($("#where"), status.target !== "label" && `${status.target} · `, status.store);
  put($("#total"), html("b", {}, number(status.labelled)), ` of ${counted(status.nodes, "node")}`);
  put($("#measure"), kind.measure);
  $("#to-classes").hidden = !kind.list;
  for (const name of document.querySelectorAll(".kind-name")) put(name, kind.list);
  const isBlank = !status.classes.length && !status.spread;
  put($("#counts"), isBlank ? html("li", { class: "note" }, `None yet. ${kind.start}`) : status.spread ? histogram(status.spread) : counts(status, kind));
  say($("#absent"), absent > 0 && `The store also keeps ${counted(absent, "label")} of nodes that this network does not have.`);
  say($("#doubt-count"), status.doubts > 0 && number(status.doubts));
  say($("#failure"), status.failure && `The model could not be updated. Labels are still saved. ${status.failure}`);
  $("#learning").hidden = !learning;
  const meanwhile = status.guessing ? " Until then the guesses rest on the classes’ names, and are untested." : "";
  const waiting = !status.learnable ? `It appears once ${kind.needs}.${meanwhile}` : learning ? "The model is learning from the labels so far." : fitted ? "It needs a few more labels." : "";
  const summary = JSON.stringify([status.estimate ?? waiting, status.warnings]);
  if (summary === shownEstimate) return;
  shownEstimate = summary;
  put($("#estimate"), status.estimate ? estimate(status.estimate, status.warnings, kind) : html("p", { class: "soft small" }, waiting));
}

// A scale keeps its order. Of many classes, the largest are listed.
function counts({ classes, ordered }, kind) {
  const most = Math.max(1, ...classes.map(({ count }) => count));
  const listed = ordered || classes.length <= MOST_LISTED ? classes : classes.toSorted((a, b) => b.count - a.count).slice(0, MOST_LISTED);
  return [
    ordered && html("li", { class: "note" }, "A scale, from its lowest step."),
    listed.map(({ name, count }) => {
      const bar = html("i", { style: { width: percent(count / most), background: colour(name) } });
      return html("li", {}, badge(name), labelName(name), html("b", {}, number(count)), bar);
    }),
    listed.length < classes.length && html("li", { class: "note" }, `${number(classes.length - listed.length)} more under ${kind.list}`),
  ];
}

function histogram({ low, median, high, bars }) {
  const [most, width] = [Math.max(...bars), 270 / bars.length];
  const summary = `From ${labelText(low)} to ${labelText(high)}, with a median of ${roughly(median)}.`;
  const bar = (count, at) => {
    const height = count && Math.max((56 * count) / most, 2);
    return svg("rect", { class: "now", x: at * width, y: 56 - height, width: width - 2, height });
  };
  return html("li", { class: "note" }, high > low && svg("svg", { class: "chart", viewBox: "0 0 270 60", "aria-hidden": true }, bars.map(bar)), summary);
}

function estimate({ basis, baseline, errors, curve, trend }, warnings, kind) {
  const [, score, ...interval] = curve.at(-1);
  const note = (text) => html("p", { class: "soft small" }, text);
  return [
    html("p", { class: "figure" }, html("b", {}, kind.shown(score)), `90% interval ${interval.map(kind.shown).join(" to ")}`),
    errors && note(`The mean absolute error is ${roughly(errors[0])}, against ${roughly(errors[1])} for always answering the mean.`),
    warnings.map((warning) => html("p", { class: "error" }, warning)),
    curve.length > 1 && chart(curve, baseline, kind),
    trend && html("p", { class: "verdict" }, trend.verdict),
    note(trend?.evidence ?? "Add some labels to see whether more of them help."),
    note(`The estimate rests on ${basis}.`),
  ];
}

function chart(curve, baseline, { shown, usual }) {
  const [left, right, top, bottom] = [34, 266, 8, 100];
  const [first, last] = [curve[0], curve.at(-1)];
  const x = (labels) => left + ((right - left) * (labels - first[0])) / (last[0] - first[0]);
  const y = (share) => bottom - (bottom - top) * Math.max(share, 0);
  const points = (column) => curve.map((stage) => `${x(stage[0])},${y(stage[column])}`);
  const summary = `From ${shown(first[1])} at ${first[0]} labels to ${shown(last[1])} at ${last[0]}`;
  return svg(
    "svg",
    { class: "chart", viewBox: "0 0 270 118", role: "img", "aria-label": summary },
    [0, 0.5, 1].map((share) => [
      svg("path", { class: "grid", d: `M${left} ${y(share)}H${right}` }),
      svg("text", { x: left - 5, y: y(share) + 4, "text-anchor": "end" }, shown(share)),
    ]),
    svg("polygon", { class: "band", points: [...points(3), ...points(2).reverse()].join(" ") }),
    svg("path", { class: "baseline", d: `M${left} ${y(baseline)}H${right}` }),
    svg("text", { x: right, y: y(baseline) + (baseline > 0.16 ? 12 : -4), "text-anchor": "end" }, usual),
    svg("polyline", { class: "course", points: points(1).join(" ") }),
    svg("circle", { class: "now", cx: right, cy: y(last[1]), r: 3 }),
    svg("text", { x: left, y: 114 }, number(first[0])),
    svg("text", { x: right, y: 114, "text-anchor": "end" }, counted(last[0], "label")),
  );
}

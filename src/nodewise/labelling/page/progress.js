// Labels per class, and what the model makes of them.
import { badge, className, colour } from "./classes.js";
import { $, counted, html, number, percent, put, say, svg } from "./dom.js";

const MOST_LISTED = 12;
let shownEstimate;

export function showProgress(status) {
  const { classes, absent } = status;
  const total = classes.reduce((sum, [, count]) => sum + count, 0);
  const most = Math.max(1, ...classes.map(([, count]) => count));
  put($("#where"), status.target !== "label" && `${status.target} · `, status.store);
  put($("#total"), html("b", {}, number(total)), ` of ${counted(status.nodes, "node")}`);
  put(
    $("#counts"),
    (classes.length > MOST_LISTED ? classes.toSorted((a, b) => b[1] - a[1]) : classes).slice(0, MOST_LISTED).map(([name, count]) => {
      const bar = html("i", { style: { width: percent(count / most), background: colour(name) } });
      return html("li", {}, badge(name), className(name), html("b", {}, number(count)), bar);
    }),
    classes.length > MOST_LISTED && html("li", { class: "note" }, `${number(classes.length - MOST_LISTED)} more under Classes`),
    !classes.length && html("li", { class: "note" }, "None yet. Type a class for this node; after that, its number is its key."),
  );
  say($("#absent"), absent > 0 && `The store also keeps ${counted(absent, "label")} of nodes that this network does not have.`);
  say($("#doubt-count"), status.doubts > 0 && number(status.doubts));
  say($("#failure"), status.failure && `The model could not be updated. Labels are still saved. ${status.failure}`);
  $("#learning").hidden = !status.learning;
  if (JSON.stringify(status.estimate) === shownEstimate) return;
  shownEstimate = JSON.stringify(status.estimate);
  put($("#estimate"), status.estimate ? estimate(status.estimate) : html("p", { class: "soft small" }, "It appears once two classes have labels."));
}

function estimate({ estimated_accuracy: accuracy, interval, basis, baseline, curve, trend, warnings }) {
  return [
    html("p", { class: "figure" }, html("b", {}, percent(accuracy)), `90% interval ${interval.map(percent).join(" to ")}`),
    warnings.map((warning) => html("p", { class: "error" }, warning)),
    curve.length > 1 && chart(curve, baseline),
    trend && html("p", { class: "verdict" }, trend.verdict),
    html("p", { class: "soft small" }, trend?.evidence ?? "Add some labels to see whether more of them help."),
    html("p", { class: "soft small" }, `The estimate rests on ${basis}.`),
  ];
}

function chart(curve, baseline) {
  const [left, right, top, bottom] = [34, 266, 8, 100];
  const [first, last] = [curve[0], curve.at(-1)];
  const x = (labels) => left + ((right - left) * (labels - first[0])) / (last[0] - first[0]);
  const y = (share) => bottom - (bottom - top) * share;
  const points = (column) => curve.map((stage) => `${x(stage[0])},${y(stage[column])}`);
  const summary = `From ${percent(first[1])} at ${first[0]} labels to ${percent(last[1])} at ${last[0]}`;
  return svg(
    "svg",
    { class: "chart", viewBox: "0 0 270 118", role: "img", "aria-label": summary },
    [0, 0.5, 1].map((share) => [
      svg("path", { class: "grid", d: `M${left} ${y(share)}H${right}` }),
      svg("text", { x: left - 5, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
    ]),
    svg("polygon", { class: "band", points: [...points(3), ...points(2).reverse()].join(" ") }),
    svg("path", { class: "baseline", d: `M${left} ${y(baseline)}H${right}` }),
    svg("text", { x: right, y: y(baseline) + (baseline > 0.16 ? 12 : -4), "text-anchor": "end" }, "commonest class"),
    svg("polyline", { class: "course", points: points(1).join(" ") }),
    svg("circle", { class: "now", cx: right, cy: y(last[1]), r: 3 }),
    svg("text", { x: left, y: 114 }, number(first[0])),
    svg("text", { x: right, y: 114, "text-anchor": "end" }, counted(last[0], "label")),
  );
}

// The node in the middle and its neighbours on either side, where their names can be read.
import { $, counted, html, number, put, svg } from "./dom.js";
import { badge, colour, labelName, roughly, target } from "./labels.js";

const ROW = 36;
const RADIUS = 11;
const TWO_SIDED_FROM = 560;

// Remembered, because measuring it would lay the page out an extra time for each node.
let width = 0;

export function setWidth(measured) {
  const changed = measured > 0 && Math.abs(measured - width) >= 1;
  if (changed) width = measured;
  return changed;
}

// The commonest classes or tags of some nodes, or the median of their numbers.
function tallied({ labelled, classes, moreClasses, median }) {
  if (!labelled) return [html("li", {}, "none labelled yet")];
  if (median != null) return [html("li", {}, `${number(labelled)} labelled, median`, html("b", {}, roughly(median)))];
  return [
    target.kind === "tags" && html("li", {}, `${number(labelled)} labelled`),
    classes.map(([name, count]) => html("li", {}, badge(name), labelName(name), html("b", {}, `×${number(count)}`))),
    moreClasses > 0 && html("li", {}, `and ${number(moreClasses)} more`),
  ];
}

export function showNeighbourhood(around, open) {
  const { count, neighbours, shared, moreShared } = around;
  $("#around-title").textContent = count ? counted(count, "neighbour") : "No links";
  $("#all-neighbours").hidden = neighbours.length >= count;
  put($("#tally"), count > 0 && tallied(around));
  put(
    $("#shared"),
    shared.map((group) => html("ul", { class: "tally" }, html("li", { class: "via" }, html("b", {}, group.via), counted(group.count, "other")), tallied(group))),
    moreShared > 0 && html("p", { class: "note" }, `and ${number(moreShared)} more shared values with labels`),
  );

  const picture = $("#picture");
  picture.hidden = !count;
  width ||= picture.clientWidth;
  const { centre, places, height, lines } = (width >= TWO_SIDED_FROM ? ring : tree)(around);
  picture.style.height = `${height}px`;
  put(
    picture,
    svg(
      "svg",
      { width: "100%", height, "aria-hidden": true },
      lines,
      svg("circle", { class: "self", cx: centre.x, cy: centre.y, r: 16 }),
      svg("text", { class: "self-mark", x: centre.x, y: centre.y }, "?"),
    ),
    neighbours.map((neighbour, at) => entry(neighbour, places[at], open)),
  );
}

function ring({ neighbours, links }) {
  const [count, onRight] = [neighbours.length, Math.ceil(neighbours.length / 2)];
  const pitch = innerHeight < 740 ? ROW : ROW + 8;
  const height = Math.max(onRight, 1) * pitch;
  const centre = { x: width / 2, y: height / 2 };
  const places = neighbours.map((_, at) => {
    const [side, row, rows] = at < onRight ? [1, at, onRight] : [-1, count - 1 - at, count - onRight];
    const rise = (row - (rows - 1) / 2) * pitch;
    const reach = Math.min(140, width / 6) * Math.sqrt(1 - 0.9 * (rise / centre.y) ** 2);
    return { x: centre.x + side * reach, y: centre.y + rise, side };
  });
  const chords = links.map(([a, b]) => chord(places[a], places[b], centre));
  return { centre, places, height, lines: [chords, neighbours.map((each, at) => spoke(centre, places[at], each))] };
}

// On a narrow screen the neighbours hang below the node.
function tree({ neighbours }) {
  const centre = { x: 16, y: ROW / 2 };
  const places = neighbours.map((_, at) => ({ x: 68, y: (at + 0.5) * ROW, side: 1 }));
  const trunk = svg("path", { class: "trunk", d: `M${centre.x} ${centre.y}V${places.at(-1)?.y ?? 0}` });
  const branches = neighbours.map((each, at) => spoke({ x: centre.x, y: places[at].y }, places[at], each));
  return { centre, places, height: neighbours.length * ROW, lines: [trunk, branches] };
}

// A link between two neighbours.
function chord(a, b, centre) {
  const bend = (axis) => 0.3 * (a[axis] + b[axis]) + 0.4 * centre[axis];
  return svg("path", { class: "chord", d: `M${a.x} ${a.y}Q${bend("x")} ${bend("y")} ${b.x} ${b.y}` });
}

function spoke(centre, place, neighbour) {
  const [dx, dy] = [place.x - centre.x, place.y - centre.y];
  const length = Math.hypot(dx, dy);
  return svg(
    "g",
    {
      transform: `translate(${centre.x} ${centre.y}) rotate(${(Math.atan2(dy, dx) * 180) / Math.PI})`,
      style: { color: colour(neighbour.label) },
    },
    svg("path", { class: "spoke", d: `M0 0H${length}`, "stroke-width": neighbour.label == null ? 1.25 : 2 }),
    neighbour.out && svg("path", { class: "arrow", d: `M${length - RADIUS} 0l-9 -4v8z` }),
    neighbour.in && svg("path", { class: "arrow", d: "M17 0l9 -4v8z" }),
  );
}

function entry(neighbour, { x, y, side }, open) {
  const edge = (side > 0 ? x : width - x) - RADIUS;
  const { classes, median } = neighbour.beyond;
  const beyond = classes.flatMap(([name, count], at) => [at ? ", " : "next to ", labelName(name), ` ×${number(count)}`]);
  const known = neighbour.label != null ? [html("b", {}, labelName(neighbour.label))] : median != null ? [`next to about ${roughly(median)}`] : beyond;
  const note = [...known, known.length > 0 && neighbour.via && " · ", neighbour.via];
  return html(
    "button",
    {
      class: side > 0 ? "neighbour" : "neighbour left",
      style: { [side > 0 ? "left" : "right"]: `${edge}px`, top: `${y - ROW / 2}px`, maxWidth: `${width - edge}px` },
      title: neighbour.name,
      onclick: () => open(neighbour.node),
    },
    badge(neighbour.label, true),
    html("span", {}, html("bdi", {}, neighbour.name), html("small", {}, note)),
  );
}

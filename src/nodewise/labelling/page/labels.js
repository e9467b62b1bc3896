// How a label looks. A class or tag is known everywhere by its key; colour only repeats it.
import { html } from "./dom.js";

const COLOURS = 10;
let byName = new Map();

// What is being labelled, as the server last told it.
export const target = { kind: "classes", classes: [], ordered: false, edition: null, spread: null };

export function setTarget({ kind, classes, ordered, edition, spread }) {
  Object.assign(target, { kind, classes, ordered, edition, spread });
  byName = new Map(classes.map((entry) => [entry.name, entry]));
}

export const exists = (name) => byName.has(name);
export const noun = () => (target.kind === "tags" ? "tag" : "class");
export const hasLongKeys = () => target.classes.some(({ key }) => key.length > 1);

// The server has the last word on which names are the same; this only anticipates it.
export const fold = (name) => name.normalize("NFKC").trim().replace(/\s+/g, " ").replace(/^(-?\d+)\.0$/, "$1").toLowerCase();

export function colour(label) {
  const { spread } = target;
  if (typeof label === "number" && spread) {
    const share = (label - spread.low) / (spread.high - spread.low || 1);
    return `color-mix(in srgb, var(--accent) ${Math.round(15 + 85 * Math.min(Math.max(share, 0), 1))}%, var(--line))`;
  }
  const entry = byName.get(Array.isArray(label) ? label[0] : label);
  return entry ? `color-mix(in srgb, var(--class-${(entry.number - 1) % COLOURS}), var(--shade))` : "var(--faint)";
}

// `brief` leaves out the key, where there is no room for a long one.
export function badge(label, brief = false) {
  if (label == null) return html("span", { class: "badge open", "aria-hidden": true });
  const key = byName.get(label)?.key;
  return html("span", { class: "badge", style: { background: colour(label) } }, brief && key?.length > 3 ? null : key);
}

// Without separators of thousands, as it would be typed.
const exactly = (value) => String(Number(value.toPrecision(12)));

// With the digits that matter, where `scale` is the size of the uncertainty.
export function roughly(value, scale = Math.abs(value) / 10) {
  const decimals = scale > 0 ? Math.min(Math.max(1 - Math.floor(Math.log10(scale)), 0), 20) : 12;
  return exactly(Number(value.toFixed(decimals)));
}

export function labelText(label) {
  if (Array.isArray(label)) return label.join(", ") || "no tags";
  return typeof label === "number" ? exactly(label) : label;
}

export const labelName = (label) => html("bdi", { class: "class-name", title: byName.get(label)?.phrase || labelText(label) }, labelText(label));

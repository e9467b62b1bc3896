// A class is known everywhere by its number, which is also its key. Colour only repeats the number.
import { html } from "./dom.js";

const COLOURS = 10;
let places = new Map();

export function setClasses(classes) {
  places = new Map(classes.map(([name], place) => [name, place]));
}

export const colour = (name) => (places.has(name) ? `var(--class-${places.get(name) % COLOURS})` : "var(--faint)");

export function badge(name) {
  if (!places.has(name)) return html("span", { class: "badge open", "aria-hidden": true });
  return html("span", { class: "badge", style: { background: colour(name) } }, places.get(name) + 1);
}

export const className = (name) => html("bdi", { class: "class-name", title: name }, name);

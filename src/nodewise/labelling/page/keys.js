// From key presses and clicks to what was meant. A word is never a run of commands, and a double click is one click.
import { $ } from "./dom.js";

// A letter is a command only if no other letter follows within this many milliseconds.
const WORD_PAUSE = 400;
const DOUBLE_CLICK = { within: 400, pixels: 12 };

const controlFor = (key) => [...document.querySelectorAll("[data-key]:enabled")].find((each) => each.dataset.key === key.toLowerCase() && !each.hidden);

// `type` gets the start of a name or number, or nothing and the key N; `digit` and `enter` get those keys.
export function listen({ type, digit, enter }) {
  let waiting = null;
  const wait = (key) => {
    waiting = { key, control: controlFor(key), timer: setTimeout(run, WORD_PAUSE) };
    waiting.control?.classList.add("pressed");
  };
  const settle = () => {
    const held = waiting;
    clearTimeout(held?.timer);
    held?.control?.classList.remove("pressed");
    waiting = null;
    return held?.key ?? "";
  };
  const run = () => controlFor(settle())?.click();

  // A second key: the same command again, a change of mind, or the rest of a word.
  const follow = (key) => {
    if (key === "Escape" || key === "Backspace") return settle();
    if (key === "Enter") return run();
    if (key !== waiting.key) return type(settle() + (key.length === 1 ? key : ""));
    run();
    wait(key);
  };

  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.repeat && key === "Enter") event.preventDefault();
    if (event.repeat || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    if ($("dialog[open]") || target.matches("input, select")) return;
    // By position too: some keyboards give digits only with Shift.
    const number = /^\d$/.test(key) ? key : event.code.match(/^Digit(\d)$/)?.[1];
    if (waiting && /^(.|Dead|Enter|Escape|Backspace)$/.test(key)) follow(key);
    else if (key.toLowerCase() === "n") type("", key);
    else if (controlFor(key) && /^[a-z]$/i.test(key)) wait(key);
    else if (controlFor(key) && !number) controlFor(key).click();
    else if (number) digit(number, key);
    else if (key === "Enter" && !target.matches("button, summary")) enter();
    else if (key.length === 1 && key !== " ") type(key);
    else return;
    if (key !== "Dead") event.preventDefault(); // an accent goes on into the box
  });

  // By place and time too, since a touch screen may not count taps, and the button may be a new one by now.
  let last = null;
  addEventListener(
    "click",
    (event) => {
      const button = event.detail > 0 && event.target.closest("button");
      if (!button) return;
      const isNear = last && Math.hypot(event.x - last.x, event.y - last.y) < DOUBLE_CLICK.pixels;
      const isSecond = event.detail > 1 || (isNear && event.timeStamp - last.timeStamp < DOUBLE_CLICK.within);
      last = event;
      settle();
      button.blur(); // or a later Enter would press it again
      if (!isSecond) return;
      event.preventDefault();
      event.stopPropagation();
    },
    true,
  );
}

for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    const stops = [...dialog.querySelectorAll("input:enabled, .rows button, .options button, .more")];
    stops[stops.indexOf(document.activeElement) + step]?.focus();
    event.preventDefault();
  });
}

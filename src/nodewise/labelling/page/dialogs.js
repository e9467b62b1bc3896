// History, search, classes and downloads.
import { badge, className } from "./classes.js";
import { $, counted, html, put, say } from "./dom.js";
import { call, request } from "./server.js";

const TYPING_PAUSE = 120;
const CHOSEN_BY = { suggestion: "suggested", check: "random check", audit: "reviewed", history: "edited", rename: "renamed" };

function row(entry, dialog, open) {
  const when = entry.time && new Date(entry.time).toLocaleString([], { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });
  const choose = () => {
    dialog.close();
    open(entry.node, dialog.id === "history" ? "history" : "search");
  };
  return html("li", {}, html(
    "button",
    { onclick: choose },
    html("bdi", {}, entry.name),
    html("span", { class: "answer" }, badge(entry.label), entry.label == null ? (when ? "skipped" : "no label") : className(entry.label)),
    html("span", { class: "soft small" }, dialog.id === "history" ? `${CHOSEN_BY[entry.chosenBy] ?? "your pick"} · ${when}` : `id ${entry.id}`),
  ));
}

export async function showHistory(open) {
  const [dialog, list] = [$("#history"), put($("#history .rows"))];
  const extend = async () => {
    const { rows, more } = await call("history", { start: list.children.length });
    const items = rows.map((entry) => row(entry, dialog, open));
    list.append(...items);
    $(".more", dialog).hidden = !more;
    dialog.showModal();
    items[0]?.firstChild.focus();
  };
  $(".more", dialog).onclick = extend;
  await extend();
}

export function showFind(open) {
  const dialog = $("#find");
  const [input, list, note] = ["input", ".rows", "[role=status]"].map((selector) => $(selector, dialog));
  let timer;
  const search = async () => {
    const text = input.value;
    const { rows, more, message } = await call("find", { text }).catch((error) => ({ rows: [], message: error.message }));
    if (text !== input.value) return;
    put(list, rows.map((entry) => row(entry, dialog, open)));
    say(note, message ?? (more ? `The first ${rows.length} matches. Type more to narrow them.` : text && !rows.length && "No node matches."));
  };
  input.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_PAUSE);
  };
  input.onkeydown = async (event) => {
    if (event.key === "Escape") dialog.close();
    if (event.key !== "Enter") return;
    clearTimeout(timer);
    await search();
    $("button", list)?.click();
  };
  input.value = "";
  put(list);
  say(note, null);
  dialog.showModal();
}

export function showClasses(classes, rename) {
  const dialog = $("#classes");
  const fold = (name) => name.trim().replace(/\s+/g, " ").toLowerCase();
  const form = ([name, count]) => {
    const button = html("button", { disabled: "" }, "Rename");
    const oninput = () => {
      button.disabled = input.value === name || !input.value.trim();
      button.textContent = classes.some(([other]) => other !== name && fold(other) === fold(input.value)) ? "Merge" : "Rename";
    };
    const input = html("input", { value: name, maxlength: 200, "aria-label": `Name of ${name}`, oninput });
    const onsubmit = (event) => {
      event.preventDefault();
      rename(name, input.value).then(() => dialog.close(), (error) => say($(".error", dialog), error.message));
    };
    return html("li", {}, html("form", { onsubmit }, badge(name), input, html("span", { class: "soft small" }, counted(count, "label")), button));
  };
  say($(".error", dialog), null);
  put($(".renames", dialog), classes.length ? classes.map(form) : html("li", {}, "There are no classes yet."));
  dialog.showModal();
  $("input", dialog)?.select();
}

async function download(name) {
  const [error, note] = [$("#download .error"), $("#download [role=status]")];
  say(error, null);
  say(note, `Preparing ${name} from all labels so far. You can close this and go on.`);
  try {
    const href = URL.createObjectURL(await (await request(`download/${name}`)).blob());
    html("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    say(note, `${name} is in your downloads.`);
  } catch (failure) {
    say(note, null);
    say(error, failure.message);
    $("#download").showModal();
  }
}

for (const button of document.querySelectorAll("[data-file]")) button.onclick = () => download(button.dataset.file);

for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    const stops = [...dialog.querySelectorAll("input, .rows button, .more")];
    stops[stops.indexOf(document.activeElement) + step]?.focus();
    event.preventDefault();
  });
}

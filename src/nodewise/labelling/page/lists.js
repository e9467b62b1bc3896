// Lists of nodes: the history, a node's neighbours, and the search.
import { $, html, put, say } from "./dom.js";
import { badge, labelName } from "./labels.js";
import { call } from "./server.js";

const TYPING_PAUSE = 120;
const CHOSEN_BY = { suggestion: "suggested", check: "random check", audit: "reviewed", history: "edited" };
const WITHOUT_LABEL = { skip: "skipped", clear: "label removed" };

const identity = (entry) => (entry.name === entry.id ? "" : `id ${entry.id}`);

function row(entry, note, dialog, open) {
  const onclick = () => {
    dialog.close();
    open(entry.node);
  };
  const label = entry.label == null ? (WITHOUT_LABEL[entry.action] ?? "no label") : labelName(entry.label);
  const parts = [html("bdi", {}, entry.name), html("span", { class: "answer" }, badge(entry.label), label), html("span", { class: "soft small" }, note)];
  return html("li", {}, html("button", { onclick }, parts));
}

async function showPages(dialog, fetchFrom, noteOn, open) {
  const list = put($(".rows", dialog));
  const extend = async () => {
    const { rows, more } = await fetchFrom(list.children.length);
    const items = rows.map((entry) => row(entry, noteOn(entry), dialog, open));
    list.append(...items);
    $(".more", dialog).hidden = !more;
    dialog.showModal();
    items[0]?.firstChild.focus();
  };
  $(".more", dialog).onclick = extend;
  await extend();
}

export function showHistory(open) {
  const when = (time) => new Date(time).toLocaleString([], { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });
  const noteOn = (entry) => `${CHOSEN_BY[entry.chosenBy] ?? "your pick"} · ${when(entry.time)}`;
  return showPages($("#history"), (start) => call("history", { start }), noteOn, open);
}

export function showNeighbours({ node, name }, open) {
  put($("#neighbours h2"), "Neighbours of ", html("bdi", {}, name));
  return showPages($("#neighbours"), (start) => call("neighbours", { node, start }), (entry) => entry.via || identity(entry), open);
}

export function showFind(open) {
  const dialog = $("#find");
  const [input, list, note] = ["input", ".rows", "[role=status]"].map((selector) => $(selector, dialog));
  let timer;
  const search = async () => {
    const text = input.value;
    const { rows, more, message } = await call("find", { text }).catch((error) => ({ rows: [], message: error.message }));
    if (text !== input.value) return;
    put(list, rows.map((entry) => row(entry, identity(entry), dialog, open)));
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

// Adding, renaming, merging and deleting classes or tags. All edits are saved together, as one step.
import { $, counted, html, put, say } from "./dom.js";
import { badge, fold, noun, target } from "./labels.js";
import { CONFLICT } from "./server.js";

const dialog = $("#classes");
const error = $(".error", dialog);
let lines = [];
let edition; // of the list that is shown, which another tab may since have changed

// A class with no former name is new, and one with no name is deleted.
const editOf = ({ former, input }) => [former, input.disabled ? null : input.value.trim()];
const edits = () => lines.map(editOf).filter(([former, name]) => (former == null ? name : name !== former));

function addLine({ name: former = null, count = 0 }, name = former ?? "") {
  const label = former == null ? `Name of a new ${noun()}` : `Name of ${former}`;
  const input = html("input", { value: name ?? former, maxlength: 200, "aria-label": label, placeholder: label, autocomplete: "off", oninput: explain });
  input.disabled = name == null;
  const onclick = () => {
    input.disabled = !input.disabled;
    explain();
  };
  const line = { former, count, input, note: html("span", { class: "small" }) };
  line.button = former != null && !count ? html("button", { type: "button", onclick }) : null;
  lines.push(line);
  $(".renames", dialog).append(html("li", {}, badge(former), input, line.note, line.button));
  return input;
}

// Say beside each line what saving would do to it.
function explain() {
  const uses = new Map();
  for (const [, name] of lines.map(editOf)) if (name) uses.set(fold(name), (uses.get(fold(name)) ?? 0) + 1);
  let merges = false;
  for (const line of lines) {
    const [former, name] = editOf(line);
    const clashes = Boolean(name) && name !== former && uses.get(fold(name)) > 1;
    merges ||= clashes && former != null;
    const plain = former == null ? "new" : counted(line.count, "label");
    put(line.note, name == null ? "deleted" : !clashes ? plain : former == null ? "exists" : `merges ${plain}`);
    line.note.classList.toggle("merging", clashes);
    if (line.button) put(line.button, name == null ? "Keep" : "Delete");
  }
  put($("#save-classes"), merges ? "Merge and save" : "Save").disabled = !edits().length;
}

function fill(kept = []) {
  const names = new Map(kept);
  [lines, edition] = [[], target.edition];
  put($(".renames", dialog));
  for (const entry of target.classes) addLine(entry, names.get(entry.name));
  for (const [former, name] of kept) if (former == null) addLine({}, name);
  explain();
}

// `save` takes the edits and the edition. If it meets a conflict, it brings `target` up to date.
export function showEditor(save) {
  $("#add-class").hidden = target.ordered;
  put($("#add-class"), `Add a ${noun()}`).onclick = () => {
    addLine({}).focus();
    explain();
  };
  $("#edits").onsubmit = async (event) => {
    event.preventDefault();
    if (!edits().length) return;
    try {
      await save(edits(), edition);
      dialog.close();
    } catch (failure) {
      say(error, failure.message);
      if (failure.status !== CONFLICT) return;
      fill(edits());
      $(".title button", dialog).focus();
    }
  };
  say(error, null);
  fill();
  dialog.showModal();
}

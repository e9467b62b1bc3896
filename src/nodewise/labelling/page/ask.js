// A question that must be answered before something unusual is saved.
import { $, html, put, say } from "./dom.js";

// Each option has a `text` and a `value`. Resolves to the chosen value, or to null.
// Enter alone takes only an option that `isDefault`.
export function ask(question, note, options) {
  const dialog = $("#ask");
  let chosen = null;
  const button = ({ text, value, isDefault }) => {
    const onclick = () => {
      chosen = value;
      dialog.close();
    };
    return html("button", { onclick, autofocus: isDefault ? "" : null }, text);
  };
  put($("h2", dialog), question);
  say($("p", dialog), note);
  put($(".options", dialog), options.map(button));
  dialog.showModal();
  ($("[autofocus]", dialog) ?? $("h2", dialog)).focus();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(chosen), { once: true }));
}
